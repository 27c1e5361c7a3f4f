// The zeroing is fixed, but the second load can still pass the end.
// expect: out-of-bounds
#include "reducelab.h"

__global__ void add(const double *in, size_t n, double *out, const double *weights, int count) {
    __shared__ double s[128];
    unsigned t = threadIdx.x;
    double v = 0;
    for (size_t j = blockIdx.x * 256 + t; j < n; j += gridDim.x * 256) v += in[j] + in[j + 128];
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
    cudaMemset(out, 0, count * sizeof(double));
    add<<<48, 128>>>(in, n, out, weights, count);
}
