// The test is on the thread, not on its slot, so the slots run off the array.
// expect: out-of-bounds
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[256];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        unsigned slot = 2 * gap * t;
        if (t < blockDim.x / 2) s[slot] += s[slot + gap];
        __syncthreads();
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 256 + 1, 256>>>(in, n, out);
}
