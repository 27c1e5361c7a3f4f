#include "reducelab.h"

constexpr unsigned BLOCK = 256;

__device__ int sum_block(int sum, unsigned t) {
    __shared__ int s[BLOCK];
    s[t] = sum;
    __syncthreads();
    for (unsigned d = 1; d < blockDim.x; d *= 2) {
        if (2 * d * t < blockDim.x) s[2 * d * t] += s[2 * d * t + d];
        __syncthreads();
    }
    return t == 0 ? s[0] : 0;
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
    return blocks > 4096 ? 4096 : blocks ? blocks : 1;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    for (unsigned blocks; (blocks = blocks_for(n)) > 1;
         in = scratch, n = blocks, scratch += (blocks + 3) / 4 * 4)
        add_up<<<blocks, BLOCK>>>(in, n, scratch);
    add_up<<<1, BLOCK>>>(in, n, out);
}
