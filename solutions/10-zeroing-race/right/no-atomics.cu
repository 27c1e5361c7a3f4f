// Two passes and a last kernel that applies the weights. Nothing needs zeroing.
#include "reducelab.h"

__global__ void add(const double *in, size_t n, double *out) {
    __shared__ double s[1024];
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
    if (t == 0) out[blockIdx.x] = s[0];
}

__global__ void weigh(const double *sum, const double *weights, double *out) {
    out[blockIdx.x] = weights[blockIdx.x] * *sum;
}

void reduce(const double *in, size_t n, const double *weights, int count, double *out,
            double *scratch) {
    add<<<8, 1024>>>(in, n, scratch + 1);
    add<<<1, 1024>>>(scratch + 1, 8, scratch);
    weigh<<<count, 1>>>(scratch, weights, out);
}
