// A shared tree in blocks of 1024, and a running total that the last block takes and clears.
#include "reducelab.h"

__device__ int total;
__device__ unsigned tickets;

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[1024];
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    s[t] = v;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t != 0) return;
    atomicAdd(&total, s[0]);
    __threadfence();
    if (atomicInc(&tickets, gridDim.x - 1) != gridDim.x - 1) return;
    __threadfence();
    *out = atomicExch(&total, 0);
}

void reduce(const int *in, size_t n, int *out, int *) {
    add<<<8, 1024>>>(in, n, out);
}
