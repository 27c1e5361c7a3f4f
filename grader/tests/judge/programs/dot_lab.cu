#include "reducelab.h"

__global__ void multiply_and_add(const double *a, const double *b, size_t n, double *out) {
    double sum = 0;
    for (size_t i = threadIdx.x; i < n; i += blockDim.x) sum += a[i] * b[i];
    atomicAdd(out, sum);
}

void reduce(const double *a, const double *b, size_t n, double *out, double * /*scratch*/) {
    cudaMemset(out, 0, sizeof *out);
    multiply_and_add<<<1, 128>>>(a, b, n, out);
}
