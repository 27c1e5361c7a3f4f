#!/usr/bin/env bash
# Gradescope runs this once, with the network, when it builds the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"

if ! { hash make g++ && python3 -c 'import ensurepip'; } 2>/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        g++ make python3 python3-venv
fi

# A kernel without Landlock compiles as another user, who needs the tools and nothing more.
umask 022
chmod -R go+rX .
chmod +x reducelab/grader/tools/scripts/*
mkdir -p grades
chmod -R go-rwx course grades reducelab/solutions

make -C reducelab -j2 build
reducelab/grader/tools/scripts/find-python >python-path

# Fail the image, and not the students, if the solutions do not pass here.
PYTHONPATH=reducelab/grader REDUCELAB_CACHE=grades/cache \
    "$(cat python-path)" -m reducelab.classroom.gradescope.autograder prove "$PWD"
