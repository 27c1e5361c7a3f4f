// Folds the array like a sheet of paper, in blocks of 1024 with one atomic each.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    extern __shared__ int s[];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[2 * gap - 1 - t];
        __syncthreads();
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 1024 + 1, 1024, 1024 * sizeof(int)>>>(in, n, out);
}
