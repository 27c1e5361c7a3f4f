// float4 loads; the block that draws the last ticket adds the partial sums.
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

__device__ unsigned done = 0;

__global__ void sum_all(const float *in, size_t n, volatile float *parts, float *out) {
    __shared__ bool last;
    size_t id = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = id < n % 4 ? in[n - 1 - id] : 0;
    for (size_t i = id; i < n / 4; i += gridDim.x * blockDim.x) {
        float4 q = __ldg((const float4 *)in + i);
        sum += (q.x + q.y) + (q.z + q.w);
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = sum;
        __threadfence();
        last = atomicInc(&done, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (!last) return;
    sum = 0;
    for (unsigned i = threadIdx.x; i < gridDim.x; i += blockDim.x) sum += parts[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0) *out = sum;
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    sum_all<<<sms * 6, 256>>>(in, n, scratch, out);
}
