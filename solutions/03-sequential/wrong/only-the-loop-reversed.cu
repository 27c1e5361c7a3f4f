// The loop now counts down, but the slots are as far apart as in step 2.
// expect: technique no-bank-conflicts
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    extern __shared__ int s[];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        unsigned apart = blockDim.x / (2 * gap);
        if (t < gap) s[2 * apart * t] += s[2 * apart * t + apart];
        __syncthreads();
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 256 + 1, 256, 256 * sizeof(int)>>>(in, n, out);
}
