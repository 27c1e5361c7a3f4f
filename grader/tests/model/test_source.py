from pathlib import Path

import pytest

from reducelab.model.source import Source, parameter_name


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("__global__ void add_up(const int *in, int *out) {", "out"),
        ("KERNEL void add_up(Pair<int, float> p, /* a, b */ T* __restrict__ sum, int n)\n{", "sum"),
        ("void add_up(int *a, int *b);\n__global__ void add_up(int *in, int totals[]) {", "totals"),
        ("__global__ void add_up(A a, B b) {}\n__global__ void add_up(A a, C c) {}", None),
        ("__global__ void add_up(A a, B b) {}\nvoid add_up(int n, A a, B b) {}", "b"),
        ("__global__ void add_up(ARGUMENTS) {", None),
        ('#include "kernels.cuh"', None),
    ],
)
def test_a_parameter_is_named_if_its_definitions_agree(source, name):
    file = Source(Path("sum.cu"), source.encode())
    assert parameter_name([file], "add_up", 1) == name
