// Each thread fills a local array, of a length given at run time, and sums it pairwise.
#include "reducelab.h"

__device__ float warp_sum(float v) {
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
    return v;
}

__device__ float block_sum(float v) {
    __shared__ float sums[32];
    v = warp_sum(v);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = v;
    __syncthreads();
    if (threadIdx.x < 32) v = warp_sum(threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0);
    return v;
}

__global__ void sum_local(const float *in, size_t n, float *out, int items = 32) {
    float mine[64];
    for (int k = 0; k < items; k++) {
        size_t i = ((size_t)blockIdx.x * items + k) * blockDim.x + threadIdx.x;
        mine[k] = i < n ? in[i] : 0;
    }
    for (int half = items / 2; half > 0; half /= 2)
        for (int k = 0; k < half; k++) mine[k] += mine[k + half];
    float sum = block_sum(mine[0]);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    while (n > 4096) {
        size_t blocks = (n + 4096 - 1) / 4096;
        sum_local<<<blocks, 128>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += (blocks + 31) / 32 * 32;
    }
    sum_local<<<1, 128>>>(in, n, out);
}
