// Each thread reads its own run of eight float4 values; passes until one is left.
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
    if (threadIdx.x == 0)
        for (unsigned w = 1; w < blockDim.x / 32; w++) v += sums[w];
    return v;
}

__global__ void sum_runs(const float *in, size_t n, float *out) {
    size_t first = ((size_t)blockIdx.x * 128 + threadIdx.x) * 32;
    float sum = 0;
    if (first + 32 <= n) {
        const float4 *run = (const float4 *)(in + first);
#pragma unroll
        for (int k = 0; k < 8; k++) {
            float4 q = run[k];
            sum += q.x + q.y + q.z + q.w;
        }
    } else {
        for (size_t i = first; i < n; i++) sum += in[i];
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    while (n > 4096) {
        size_t blocks = (n + 4096 - 1) / 4096;
        sum_runs<<<blocks, 128>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += (blocks + 31) / 32 * 32;
    }
    sum_runs<<<1, 128>>>(in, n, out);
}
