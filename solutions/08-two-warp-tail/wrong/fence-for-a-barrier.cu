// A fence orders one thread's accesses. It makes nobody wait.
// expect: shared-race
#include "reducelab.h"

__global__ void add(const double *in, size_t n, double *out) {
    __shared__ double s[1024];
    unsigned t = threadIdx.x;
    double v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    s[t] = v;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 64; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    for (unsigned gap = 64; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __threadfence_block();
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const double *in, size_t n, double *out, double *) {
    cudaMemset(out, 0, sizeof(double));
    unsigned blocks = n < 160 * 1024 ? n / 1024 + 1 : 160;
    add<<<blocks, 1024>>>(in, n, out);
}
