// Each thread adds 64 elements, but the grid grows with n as before.
// expect: technique capped-grid
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[512];
    unsigned t = threadIdx.x;
    int v = 0;
    size_t start = (size_t)blockIdx.x * 64 * 512;
    for (size_t i = start + t; i < n && i < start + 64 * 512; i += 512) v += in[i];
    s[t] = v;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 32768 + 1, 512>>>(in, n, out);
}
