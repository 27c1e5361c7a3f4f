"""The system calls that a C library makes for programs/libc_work.cpp, recorded in libc_calls/.

To add a library, unpack its libc6, libstdc++6 and libgcc-s1 in ROOT, install qemu-user and
MACHINE-linux-gnu-g++, and run:

    python3 grader/tests/safety/libc_calls.py MACHINE ROOT > .../libc_calls/MACHINE-glibc-N.txt

qemu has no clone3, and the filter hides it too, so libc falls back as it does when confined.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
OWN_PID = 4321  # as in programs/print_filter.c
SCENARIOS = ("exit", "abort", "threads")
# The argument that says what a call is for. The others are mostly addresses, and are not kept.
TELLING_ARGUMENT = {
    "clone": 0,
    "fcntl": 1,
    "ioctl": 1,
    "newfstatat": 3,
    "openat": 2,
    "prctl": 0,
    "prlimit64": 2,
    "tgkill": 0,
}


class Call(NamedTuple):
    scenario: str
    name: str
    number: int
    arguments: tuple[int, ...]


def load(path: Path) -> list[Call]:
    rows = map(str.split, path.read_text().splitlines())
    return [
        Call(scenario, name, int(number), tuple(int(value, 16) for value in arguments))
        for scenario, name, number, *arguments in rows
    ]


def call_numbers(*compiler: str) -> dict[str, int]:
    def preprocess(text: str, option: str) -> str:
        source = f"#include <sys/syscall.h>\n{text}"
        return subprocess.check_output(
            [*compiler, "-E", option, "-xc", "-"], input=source, text=True
        )

    names = re.findall(r"#define SYS_(\w+)", preprocess("", "-dM"))
    numbers = preprocess(" ".join(f"SYS_{name}" for name in names), "-P").split()
    return dict(zip(names, map(int, numbers), strict=True))


def _trace(emulator: str, root: str, program: Path, scenario: str) -> tuple[int, list[list[int]]]:
    """The process's ID, and each call's number and arguments."""
    log = program.with_name(scenario)
    options = ["-L", root, "-d", "trace:guest_user_syscall", "-D", str(log)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [emulator, *options, program, scenario], env={}, cwd=log.parent, stdout=quiet, stderr=quiet
    ) as process:
        if process.wait() != (-6 if scenario == "abort" else 0):
            sys.exit(f"{scenario} ended with {process.returncode}")
    calls = [re.findall(r"(?:num|arg\d)=(\w+)", line) for line in log.read_text().splitlines()]
    return process.pid, [[int(value, 16) for value in call] for call in calls]


def record(machine: str, root: str) -> list[str]:
    compiler = f"{machine}-linux-gnu-g++"
    emulator = shutil.which(f"qemu-{machine}") or sys.exit("install qemu-user")
    names = {number: name for name, number in call_numbers(compiler).items()}
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "libc_work"
        source = HERE / "programs/libc_work.cpp"
        subprocess.run([compiler, "-no-pie", "-pthread", source, "-o", program], check=True)
        for scenario in SCENARIOS:
            pid, calls = _trace(emulator, root, program, scenario)
            for number, *arguments in calls:
                name = names.get(number, "unnamed")
                kept = []
                if (index := TELLING_ARGUMENT.get(name)) is not None:
                    is_own = name == "tgkill" and arguments[index] == pid
                    kept = ["0"] * index + [hex(OWN_PID if is_own else arguments[index])]
                rows.append(" ".join([scenario, name, str(number), *kept]))
    return list(dict.fromkeys(rows))


if __name__ == "__main__":
    print(*record(sys.argv[1], str(Path(sys.argv[2]).resolve())), sep="\n")
