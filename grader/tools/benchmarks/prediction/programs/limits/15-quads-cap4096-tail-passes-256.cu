#include "reducelab.h"

constexpr unsigned BLOCK = 256;

__device__ int sum_block(int sum, unsigned t) {
    __shared__ int s[BLOCK];
    s[t] = sum;
    __syncthreads();
    for (unsigned d = BLOCK / 2; d >= 32; d /= 2) {
        if (t < d) s[t] += s[t + d];
        __syncthreads();
    }
    if (t >= 32) return 0;
    sum = s[t];
    for (int d = 16; d; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
    return sum;
}

__global__ void add_up(const int *in, size_t n, int *out) {
    unsigned t = threadIdx.x;
    int sum = 0;
    for (size_t i = (size_t)blockIdx.x * BLOCK + t; i < n / 4; i += (size_t)gridDim.x * BLOCK) {
        int4 q = reinterpret_cast<const int4 *>(in)[i];
        sum += q.x + q.y + q.z + q.w;
    }
    if (blockIdx.x == 0 && t < n % 4) sum += in[n / 4 * 4 + t];
    sum = sum_block(sum, t);
    if (t == 0) out[blockIdx.x] = sum;
}

static unsigned blocks_for(size_t n) {
    size_t blocks = (n + BLOCK * 4 - 1) / (BLOCK * 4);
    return blocks > 4096 ? 4096 : blocks ? blocks : 1;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    for (unsigned blocks; (blocks = blocks_for(n)) > 1;
         in = scratch, n = blocks, scratch += (blocks + 3) / 4 * 4)
        add_up<<<blocks, BLOCK>>>(in, n, scratch);
    add_up<<<1, BLOCK>>>(in, n, out);
}
