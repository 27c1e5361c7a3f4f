// Shuffles finish a tree that is still in shared memory.
// expect: technique shuffles
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[256];
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    s[t] = v;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap >= 32; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t >= 32) return;
    v = s[t];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t == 0) atomicAdd(out, v);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<16, 256>>>(in, n, out);
}
