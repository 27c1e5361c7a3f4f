// Every warp shuffles, but a shared tree makes the answer.
// expect: technique value-per-warp
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[64];
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    s[t] = v;
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<16, 64>>>(in, n, out);
}
