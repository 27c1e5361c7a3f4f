// Every thread adds its element straight to the result.
// expect: technique no-atomic-per-element
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    if (i < n) atomicAdd(out, in[i]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 256 + 1, 256>>>(in, n, out);
}
