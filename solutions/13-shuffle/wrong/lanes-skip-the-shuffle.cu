// Only lanes with an element shuffle, but they read from those without.
// expect: bad-warp-mask
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    unsigned mask = __ballot_sync(~0u, i < n);
    if (i >= n) return;
    int v = in[i];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(mask, v, gap);
    if (t % 32 == 0) atomicAdd(out, v);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 256 + 1, 256>>>(in, n, out);
}
