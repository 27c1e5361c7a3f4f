// The tree stops at 64 values, and thread 0 adds those. Dynamic shared memory.
#include "reducelab.h"

__global__ void add(const double *in, size_t n, double *out) {
    extern __shared__ double s[];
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
    for (unsigned k = 1; t == 0 && k < 64; k++) s[0] += s[k];
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const double *in, size_t n, double *out, double *) {
    cudaMemset(out, 0, sizeof(double));
    add<<<20, 512, 512 * sizeof(double)>>>(in, n, out);
}
