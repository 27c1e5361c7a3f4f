from pathlib import Path

import pytest

from reducelab.argument_names import name_argument
from reducelab.findings import Finding
from reducelab.toolchain.source import Source

RACE = Finding(
    "global-race",
    "two blocks race on argument_2[0]",
    details={"array": "argument_2", "kernel": "add_up"},
)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("__global__ void add_up(const int *in, int *out) {", "out"),
        ("void add_up(Pair<int, float> p, /* a, b */ T* __restrict__ sum, int n)\n{", "sum"),
        ("void add_up(int *a, int *b);\nvoid add_up(int *in, int totals[]) {", "totals"),
        ("void add_up(int *a, int *b) {}\nvoid add_up(float *a, float *c) {}", "argument_2"),
        ("void add_up(ARGUMENTS) {", "argument_2"),
        ('#include "kernels.cuh"', "argument_2"),
    ],
)
def test_an_array_gets_its_name_from_the_kernel(source, name):
    file = Source(Path("sum.cu"), source.encode())
    assert name_argument(RACE, file).message == f"two blocks race on {name}[0]"
