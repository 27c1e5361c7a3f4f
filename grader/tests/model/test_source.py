from pathlib import Path

import pytest

from reducelab.model.source import Source


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("__global__ void add_up(const int *in, int *out) {", "out"),
        ("void add_up(Pair<int, float> p, /* a, b */ T* __restrict__ sum, int n)\n{", "sum"),
        ("void add_up(int *a, int *b);\nvoid add_up(int *in, int totals[]) {", "totals"),
        ("void add_up(int *a, int *b) {}\nvoid add_up(float *a, float *c) {}", None),
        ("void add_up(ARGUMENTS) {", None),
        ('#include "kernels.cuh"', None),
    ],
)
def test_a_parameter_is_named_if_its_definitions_agree(source, name):
    file = Source(Path("sum.cu"), source.encode())
    assert file.parameter_name("add_up", 1) == name
