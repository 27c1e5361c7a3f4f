// A fixed grid of 256 blocks of 1024, the tree of step 1, and two passes.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[1024];
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    s[t] = v;
    __syncthreads();
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        if (t % (2 * gap) == 0) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    add<<<256, 1024>>>(in, n, scratch);
    add<<<1, 1024>>>(scratch, 256, out);
}
