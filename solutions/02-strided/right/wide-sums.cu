// Partial sums are kept in 64 bits, and the last thread hands in the result.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ long long s[128];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        unsigned slot = 2 * gap * t;
        if (slot < blockDim.x) s[slot] += s[slot + gap];
        __syncthreads();
    }
    if (t == 127) atomicAdd(out, (int)s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 128 + 1, 128>>>(in, n, out);
}
