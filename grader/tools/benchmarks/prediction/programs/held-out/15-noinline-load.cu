// Every load goes through a bounds-checking __noinline__ helper.
#include "reducelab.h"

__device__ int warp_sum(int v) {
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
    return v;
}

__device__ int block_sum(int v) {
    __shared__ int sums[32];
    v = warp_sum(v);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = v;
    __syncthreads();
    if (threadIdx.x == 0)
        for (unsigned w = 1; w < blockDim.x / 32; w++) v += sums[w];
    return v;
}

__device__ __noinline__ int at(const int *in, size_t n, size_t i) {
    return i < n ? in[i] : 0;
}

__global__ void sum_checked(const int *in, size_t n, int *out) {
    size_t base = (size_t)blockIdx.x * blockDim.x * 4 + threadIdx.x;
    int sum = 0;
    for (int k = 0; k < 4; k++) sum += at(in, n, base + k * blockDim.x);
    sum = block_sum(sum);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    while (n > 3072) {
        size_t blocks = (n + 3072 - 1) / 3072;
        sum_checked<<<blocks, 768>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += (blocks + 31) / 32 * 32;
    }
    sum_checked<<<1, 768>>>(in, n, out);
}
