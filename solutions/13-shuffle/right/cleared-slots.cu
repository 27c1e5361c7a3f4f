// Blocks of 64 with one element a thread. They clear 32 slots so that every lane can read one.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[32];
    unsigned t = threadIdx.x;
    if (t < 32) s[t] = 0;
    __syncthreads();
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    int v = i < n ? in[i] : 0;
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_xor_sync(~0u, v, gap);
    if (t % 32 == 0) s[t / 32] = v;
    __syncthreads();
    if (t >= 32) return;
    v = s[t];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t == 0) out[blockIdx.x] = v;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 63) / 64 : 1;
        add<<<blocks, 64>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
