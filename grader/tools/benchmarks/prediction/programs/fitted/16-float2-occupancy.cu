// float2 loads, a grid from the occupancy API, and a second kernel.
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

__global__ void partials(const float *in, size_t n, float *out) {
    const float2 *pairs = reinterpret_cast<const float2 *>(in);
    float x = 0, y = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
#pragma unroll 2
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 2; i += step) {
        float2 p = pairs[i];
        x += p.x;
        y += p.y;
    }
    if ((n & 1) && blockIdx.x == 0 && threadIdx.x == 0) x += in[n - 1];
    x = block_sum(x + y);
    if (threadIdx.x == 0) out[blockIdx.x] = x;
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    int per_sm;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, partials, 384, 0);
    int blocks = sms * per_sm;
    partials<<<blocks, 384>>>(in, n, scratch);
    partials<<<1, 384>>>(scratch, blocks, out);
}
