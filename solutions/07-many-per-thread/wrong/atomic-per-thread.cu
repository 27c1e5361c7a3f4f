// There is no tree: every thread adds its sum to the result.
// expect: technique few-results
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    atomicAdd(out, v);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<8, 128>>>(in, n, out);
}
