// Blocks of 64 with a constant bound, which lets nvcc unroll and merge loads.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[64];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
#pragma unroll
    for (unsigned gap = 1; gap < 64; gap *= 2) {
        unsigned slot = 2 * gap * t;
        if (slot < 64) s[slot] += s[slot + gap];
        __syncthreads();
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 64 + 1, 64>>>(in, n, out);
}
