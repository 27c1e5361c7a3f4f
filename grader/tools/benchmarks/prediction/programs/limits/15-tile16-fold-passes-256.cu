#include "reducelab.h"

constexpr unsigned BLOCK = 256;

__device__ int sum_block(int sum, unsigned t) {
    __shared__ int s[BLOCK];
    s[t] = sum;
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d; d /= 2) {
        if (t < d) s[t] += s[t + d];
        __syncthreads();
    }
    return t == 0 ? s[0] : 0;
}

__global__ void add_up(const int *in, size_t n, int *out) {
    unsigned t = threadIdx.x;
    int sum = 0;
#pragma unroll
    for (unsigned k = 0; k < 16; k++) {
        size_t i = ((size_t)blockIdx.x * 16 + k) * BLOCK + t;
        sum += i < n ? in[i] : 0;
    }
    sum = sum_block(sum, t);
    if (t == 0) out[blockIdx.x] = sum;
}

static unsigned blocks_for(size_t n) {
    size_t blocks = (n + BLOCK * 16 - 1) / (BLOCK * 16);
    return blocks ? blocks : 1;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    for (unsigned blocks; (blocks = blocks_for(n)) > 1;
         in = scratch, n = blocks, scratch += (blocks + 3) / 4 * 4)
        add_up<<<blocks, BLOCK>>>(in, n, scratch);
    add_up<<<1, BLOCK>>>(in, n, out);
}
