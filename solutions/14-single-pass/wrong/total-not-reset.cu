// The counter is reset, but the running total is not.
// expect: wrong-result
#include "reducelab.h"

__device__ int total;
__device__ unsigned tickets;

__global__ void add(const int *in, size_t n, int *out) {
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t != 0) return;
    atomicAdd(&total, v);
    __threadfence();
    if (atomicInc(&tickets, gridDim.x - 1) != gridDim.x - 1) return;
    __threadfence();
    *out = atomicAdd(&total, 0);
}

void reduce(const int *in, size_t n, int *out, int *) {
    add<<<48, 32>>>(in, n, out);
}
