#include "reducelab.h"
constexpr unsigned BLOCK = 384;
__global__ void sum_blocks(const int *in, size_t n, int *sums) {
    __shared__ unsigned partial[BLOCK];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * BLOCK + t;
    unsigned mine = i < n ? (unsigned)in[i] : 0u;
    partial[t] = mine;
    __syncthreads();
    for (unsigned count = BLOCK; count > 1;) {
        unsigned half = (count + 1) / 2;
        if (t + half < count) partial[t] = mine = mine + partial[t + half];
        __syncthreads();
        count = half;
    }
    if (t == 0) sums[blockIdx.x] = (int)mine;
}
void reduce(const int *in, size_t n, int *out, int *scratch) {
    while (n > BLOCK) {
        unsigned blocks = (n + BLOCK - 1) / BLOCK;
        sum_blocks<<<blocks, BLOCK>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += blocks;
    }
    sum_blocks<<<1, BLOCK>>>(in, n, out);
}
