// Thread 0 adds the whole block by itself.
// expect: technique shared-tree
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[256];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned k = 1; t == 0 && k < blockDim.x; k++) s[0] += s[k];
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 256 + 1, 256>>>(in, n, out);
}
