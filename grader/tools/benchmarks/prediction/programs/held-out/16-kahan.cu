// Kahan summation in each thread of a fixed grid, then shuffles and a second kernel.
#include "reducelab.h"

__device__ __forceinline__ float warp_sum(float v) {
#pragma unroll
    for (int mask = 1; mask < 32; mask <<= 1) v += __shfl_xor_sync(~0u, v, mask);
    return v;
}

__device__ float block_sum(float v) {
    __shared__ float sums[32];
    v = warp_sum(v);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = v;
    __syncthreads();
    return warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? sums[threadIdx.x % 32] : 0);
}

__global__ void kahan(const float *in, int n, float *out) {
    float sum = 0, lost = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        float y = in[i] - lost;
        float t = sum + y;
        lost = (t - sum) - y;
        sum = t;
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    kahan<<<240, 192>>>(in, n, scratch);
    kahan<<<1, 64>>>(scratch, 240, out);
}
