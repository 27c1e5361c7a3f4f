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
    for (size_t i = (size_t)blockIdx.x * BLOCK + t; i < n; i += (size_t)gridDim.x * BLOCK)
        sum += in[i];
    sum = sum_block(sum, t);
    if (t == 0) atomicAdd(out, sum);
}

static unsigned blocks_for(size_t n) {
    size_t blocks = (n + BLOCK * 1 - 1) / (BLOCK * 1);
    return blocks > 1024 ? 1024 : blocks ? blocks : 1;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    cudaMemset(out, 0, sizeof *out);
    add_up<<<blocks_for(n), BLOCK>>>(in, n, out);
}
