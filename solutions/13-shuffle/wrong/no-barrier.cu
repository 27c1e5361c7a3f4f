// The first warp reads the other warps' sums without waiting for them.
// expect: shared-race two-warps
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[32];
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t % 32 == 0) s[t / 32] = v;
    if (t >= 32) return;
    v = t < blockDim.x / 32 ? s[t] : 0;
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t == 0) atomicAdd(out, v);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<16, 256>>>(in, n, out);
}
