// Blocks of 64. Both warps run the butterfly, though only the first has values.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[64];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * 2 * blockDim.x + t;
    s[t] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
    __syncthreads();
    int v = t < 32 ? s[t] + s[t + 32] : 0;
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_xor_sync(~0u, v, gap);
    if (t == 31) out[blockIdx.x] = v;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 127) / 128 : 1;
        add<<<blocks, 64>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
