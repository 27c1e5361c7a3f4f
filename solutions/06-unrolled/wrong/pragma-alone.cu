// #pragma unroll cannot remove a loop whose bound is blockDim.x.
// expect: technique unrolled
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[512];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * 2 * blockDim.x + t;
    s[t] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
    __syncthreads();
#pragma unroll
    for (unsigned gap = blockDim.x / 2; gap > 32; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t < 32) {
        for (unsigned gap = 32; gap > 0; gap /= 2) {
            if (t < gap) s[t] += s[t + gap];
            __syncwarp();
        }
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 1024 + 1, 512>>>(in, n, out);
}
