// Every element is added atomically to one of 32 shared floats, chosen by lane.
#include "reducelab.h"

__device__ float warp_sum(float v) {
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
    return v;
}

__global__ void sum_bins(const float *in, size_t n, float *out) {
    __shared__ float bins[32];
    if (threadIdx.x < 32) bins[threadIdx.x] = 0;
    __syncthreads();
    for (int k = 0; k < 8; k++) {
        size_t i = (size_t)blockIdx.x * 1536 + k * 192 + threadIdx.x;
        if (i < n) atomicAdd(&bins[threadIdx.x & 31], in[i]);
    }
    __syncthreads();
    if (threadIdx.x < 32) {
        float sum = warp_sum(bins[threadIdx.x]);
        if (threadIdx.x == 0) out[blockIdx.x] = sum;
    }
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    while (n > 1536) {
        size_t blocks = (n + 1536 - 1) / 1536;
        sum_bins<<<blocks, 192>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += (blocks + 31) / 32 * 32;
    }
    sum_bins<<<1, 192>>>(in, n, out);
}
