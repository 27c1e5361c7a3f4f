// A memset, and the atomic add that GPUs before compute 6.0 had to build for doubles.
#include "reducelab.h"

__device__ void add_to(double *total, double value) {
    auto *bits = reinterpret_cast<unsigned long long *>(total);
    unsigned long long seen = *bits, assumed;
    do {
        assumed = seen;
        seen =
            atomicCAS(bits, assumed, __double_as_longlong(__longlong_as_double(assumed) + value));
    } while (seen != assumed);
}

__global__ void add(const double *in, size_t n, double *out, const double *weights, int count) {
    __shared__ double s[256];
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
    for (int k = 0; t == 0 && k < count; k++) add_to(&out[k], weights[k] * s[0]);
}

void reduce(const double *in, size_t n, const double *weights, int count, double *out,
            double *scratch) {
    cudaMemset(out, 0, count * sizeof(double));
    add<<<24, 256>>>(in, n, out, weights, count);
}
