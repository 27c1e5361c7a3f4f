// The kernel is a template, but its loop still starts from blockDim.x.
// expect: technique unrolled
#include "reducelab.h"

template <unsigned B>
__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[B];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * 2 * blockDim.x + t;
    s[t] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
    __syncthreads();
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
    add<512><<<n / 1024 + 1, 512>>>(in, n, out);
}
