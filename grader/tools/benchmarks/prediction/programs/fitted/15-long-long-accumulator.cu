// Ints are summed in long long, with 64-bit shuffles and atomics, then narrowed.
#include "reducelab.h"

__global__ void sum_wide(const int *in, long long n, unsigned long long *total) {
    long long sum = 0, base = blockIdx.x * 3840LL + threadIdx.x;
#pragma unroll 5
    for (int k = 0; k < 10; k++)
        if (base + k * 384 < n) sum += in[base + k * 384];
    for (int d = 16; d; d >>= 1) sum += __shfl_down_sync(~0u, sum, d);
    if ((threadIdx.x & 31) == 0) atomicAdd(total, (unsigned long long)sum);
}

__global__ void narrow(const unsigned long long *total, int *out) {
    *out = (int)*total;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    auto *total = (unsigned long long *)scratch;
    cudaMemset(total, 0, sizeof *total);
    sum_wide<<<n / 3840 + 1, 384>>>(in, n, total);
    narrow<<<1, 1>>>(total, out);
}
