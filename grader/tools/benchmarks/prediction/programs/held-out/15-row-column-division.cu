// A pitched-matrix kernel reused: a 64-bit division and a modulo for every element.
#include "reducelab.h"

__device__ __forceinline__ int warp_sum(int v) {
#pragma unroll
    for (int mask = 1; mask < 32; mask <<= 1) v += __shfl_xor_sync(~0u, v, mask);
    return v;
}

__device__ int block_sum(int v) {
    __shared__ int sums[32];
    v = warp_sum(v);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = v;
    __syncthreads();
    return warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? sums[threadIdx.x % 32] : 0);
}

__global__ void sum_matrix(const int *in, size_t n, size_t width, size_t pitch, int *out) {
    int sum = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += in[i / width * pitch + i % width];
    sum = block_sum(sum);
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaMemset(out, 0, sizeof(int));
    sum_matrix<<<sms * 16, 96>>>(in, n, 1000, 1000, out);
}
