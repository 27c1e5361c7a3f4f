// Ninety-six running sums a thread, so that registers limit occupancy.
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

constexpr int SUMS = 96, THREADS = 128;

__global__ void sum_all(const float *__restrict__ in, int n, float *out) {
    float acc[SUMS] = {};
    for (int base = blockIdx.x * SUMS * THREADS + threadIdx.x; base < n;
         base += gridDim.x * SUMS * THREADS) {
#pragma unroll
        for (int k = 0; k < SUMS; k++)
            acc[k] += base + k * THREADS < n ? in[base + k * THREADS] : 0.0f;
    }
    float sum = 0;
#pragma unroll
    for (int k = 0; k < SUMS; k++) sum += acc[k];
    sum = block_sum(sum);
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaMemset(out, 0, sizeof(float));
    sum_all<<<sms * 4, THREADS>>>(in, n, out);
}
