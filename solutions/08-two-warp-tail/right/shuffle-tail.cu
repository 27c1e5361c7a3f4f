// Shuffles finish the tree, and a second launch replaces the atomic.
#include "reducelab.h"

__global__ void add(const double *in, size_t n, double *out) {
    __shared__ double s[256];
    unsigned t = threadIdx.x;
    double v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    s[t] = v;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 32; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t >= 32) return;
    v = s[t] + s[t + 32];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t == 0) out[blockIdx.x] = v;
}

void reduce(const double *in, size_t n, double *out, double *scratch) {
    add<<<40, 256>>>(in, n, scratch);
    add<<<1, 256>>>(scratch, 40, out);
}
