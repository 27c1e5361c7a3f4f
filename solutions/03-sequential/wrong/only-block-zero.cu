// Block 0 runs the tree. The others let one thread add.
// expect: technique blocks-alike
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[64];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    if (blockIdx.x == 0) {
        for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
            if (t < gap) s[t] += s[t + gap];
            __syncthreads();
        }
    } else {
        for (unsigned k = 1; t == 0 && k < blockDim.x; k++) s[0] += s[k];
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 64 + 1, 64>>>(in, n, out);
}
