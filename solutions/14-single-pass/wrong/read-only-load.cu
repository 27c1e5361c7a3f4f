// Both fences are there, but the last block reads the sums with __ldg, which no fence orders.
// expect: global-race read-only-load
#include "reducelab.h"

__device__ unsigned tickets;

__global__ void add(const int *in, size_t n, int *out, int *sums) {
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t != 0) return;
    sums[blockIdx.x] = v;
    __threadfence();
    if (atomicInc(&tickets, gridDim.x - 1) != gridDim.x - 1) return;
    __threadfence();
    v = 0;
    for (unsigned b = 0; b < gridDim.x; b++) v += __ldg(&sums[b]);
    *out = v;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    add<<<48, 32>>>(in, n, out, scratch);
}
