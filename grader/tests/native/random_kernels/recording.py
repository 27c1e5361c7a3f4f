"""A real GPU's answers, kept so that machines without one can check the simulator.

`make record-gpu-answers` renews them. The file's first line holds the forms that the kernels were
generated from, and each later line is one kernel's digest.
"""

import dataclasses
import json
import tempfile
from pathlib import Path

from random_kernels.answers import Digest
from random_kernels.devices import run_on_gpu, simulator_forms
from random_kernels.generator import generate

PATH = Path(__file__).with_name("gpu_answers.jsonl")
SEED = 0


def load():
    """Each kernel with its digest."""
    header, *digests = map(json.loads, PATH.read_text().splitlines())
    kernels = generate(header["forms"], header["seed"])
    return [(kernel, Digest(**digest)) for kernel, digest in zip(kernels, digests, strict=True)]


def record():
    forms = simulator_forms()
    kernels = generate(forms, SEED)
    with tempfile.TemporaryDirectory() as folder:
        outcomes = run_on_gpu(kernels, Path(folder))
    lines = [{"format": 1, "gpu": outcomes[0].report["device"], "seed": SEED, "forms": forms}]
    for kernel, outcome in zip(kernels, outcomes, strict=True):
        if outcome.output is None:
            raise SystemExit(f"kernel {kernel.name} failed on the GPU: {outcome.report}")
        lines.append(dataclasses.asdict(Digest.of(kernel, outcome.output)))
    PATH.write_text("".join(json.dumps(line) + "\n" for line in lines))
    print(f"Recorded {len(kernels)} kernels in {PATH}")


if __name__ == "__main__":
    record()
