// Only block 0 zeroes the results. Other blocks may already have added to them.
// expect: global-race two-blocks
#include "reducelab.h"

__global__ void add(const double *in, size_t n, double *out, const double *weights, int count) {
    __shared__ double s[128];
    unsigned t = threadIdx.x;
    for (int k = 0; blockIdx.x == 0 && t == 0 && k < count; k++) out[k] = 0;
    double v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    s[t] = v;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    for (int k = 0; t == 0 && k < count; k++) atomicAdd(&out[k], weights[k] * s[0]);
}

void reduce(const double *in, size_t n, const double *weights, int count, double *out,
            double *scratch) {
    add<<<48, 128>>>(in, n, out, weights, count);
}
