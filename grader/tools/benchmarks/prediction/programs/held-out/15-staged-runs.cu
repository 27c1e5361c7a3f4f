// Tiles are staged in shared memory, where each thread sums a run of 16, with bank conflicts.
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

__global__ void sum_staged(const int *in, size_t n, int *out) {
    __shared__ int stage[4096];
    int sum = 0;
    for (size_t base = blockIdx.x * 4096; base < n; base += gridDim.x * 4096) {
        for (int k = threadIdx.x; k < 4096; k += 256) stage[k] = base + k < n ? in[base + k] : 0;
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += stage[threadIdx.x * 16 + k];
        __syncthreads();
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    cudaMemset(out, 0, sizeof(int));
    sum_staged<<<640, 256>>>(in, n, out);
}
