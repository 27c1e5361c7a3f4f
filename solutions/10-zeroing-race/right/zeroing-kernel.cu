// A kernel of its own zeroes the results. The threads share the weights.
#include "reducelab.h"

__global__ void zero(double *out, int count) {
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k < count) out[k] = 0;
}

__global__ void add(const double *in, size_t n, double *out, const double *weights, int count) {
    __shared__ double s[64];
    unsigned t = threadIdx.x;
    double v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    s[t] = v;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    for (int k = t; k < count; k += blockDim.x) atomicAdd(&out[k], weights[k] * s[0]);
}

void reduce(const double *in, size_t n, const double *weights, int count, double *out,
            double *scratch) {
    zero<<<count / 64 + 1, 64>>>(out, count);
    add<<<48, 64>>>(in, n, out, weights, count);
}
