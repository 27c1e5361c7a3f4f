#include "reducelab.h"

constexpr unsigned BLOCK = 256;

__device__ int sum_block(int sum, unsigned t) {
    __shared__ int s[32];
    for (int d = 16; d; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
    if (t % 32 == 0) s[t / 32] = sum;
    __syncthreads();
    if (t >= 32) return 0;
    sum = t < BLOCK / 32 ? s[t] : 0;
    for (int d = 16; d; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
    return sum;
}

__global__ void add_up(const int *in, size_t n, int *out) {
    unsigned t = threadIdx.x;
    int sum = 0;
    for (size_t i = (size_t)blockIdx.x * BLOCK + t; i < n; i += (size_t)gridDim.x * BLOCK)
        sum += in[i];
    sum = sum_block(sum, t);
    if (t == 0) out[blockIdx.x] = sum;
}

static unsigned blocks_for(size_t n) {
    size_t blocks = (n + BLOCK * 1 - 1) / (BLOCK * 1);
    return blocks > 32 ? 32 : blocks ? blocks : 1;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    for (unsigned blocks; (blocks = blocks_for(n)) > 1;
         in = scratch, n = blocks, scratch += (blocks + 3) / 4 * 4)
        add_up<<<blocks, BLOCK>>>(in, n, scratch);
    add_up<<<1, BLOCK>>>(in, n, out);
}
