// The input is cut into one contiguous share a warp; no shared memory, no unrolling.
#include "reducelab.h"

__device__ __forceinline__ float warp_sum(float v) {
#pragma unroll
    for (int mask = 1; mask < 32; mask <<= 1) v += __shfl_xor_sync(~0u, v, mask);
    return v;
}

__global__ void sum_shares(const float *in, size_t n, float *out) {
    size_t warps = gridDim.x * blockDim.x / warpSize;
    size_t warp = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
    size_t begin = n * warp / warps, end = n * (warp + 1) / warps;
    float sum = 0;
#pragma unroll 1
    for (size_t i = begin + threadIdx.x % warpSize; i < end; i += warpSize) sum += in[i];
    sum = warp_sum(sum);
    if (threadIdx.x % warpSize == 0) out[warp] = sum;
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    sum_shares<<<512, 256>>>(in, n, scratch);
    sum_shares<<<1, 32>>>(scratch, 4096, out);
}
