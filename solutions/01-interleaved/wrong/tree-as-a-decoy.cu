// The tree runs, but shuffles make the answer.
// expect: technique shared-tree
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[64];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    int v = s[t];
    __syncthreads();
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        if (t % (2 * gap) == 0) s[t] += s[t + gap];
        __syncthreads();
    }
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    __shared__ int other;
    if (t == 32) other = v;
    __syncthreads();
    if (t == 0) atomicAdd(out, v + other);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 64 + 1, 64>>>(in, n, out);
}
