// A first kernel pads the input into scratch, so that the second has no bounds tests.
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

__global__ void pad(const float *in, size_t n, float *padded) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    padded[i] = i < n ? in[i] : 0.0f;
}

__global__ void sum_padded(const float4 *quads, float *out) {
    float4 a = quads[blockIdx.x * 1024 + threadIdx.x];
    float4 b = quads[blockIdx.x * 1024 + 512 + threadIdx.x];
    float sum = block_sum(a.x + a.y + a.z + a.w + b.x + b.y + b.z + b.w);
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    cudaMemset(out, 0, sizeof(float));
    unsigned tiles = n / 4096 + 1;
    pad<<<tiles * 16, 256>>>(in, n, scratch);
    sum_padded<<<tiles, 512>>>((const float4 *)scratch, out);
}
