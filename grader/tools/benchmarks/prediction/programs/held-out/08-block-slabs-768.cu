// Blocks of 768 threads each take a contiguous slab of doubles, unrolled by four.
#include "reducelab.h"

__device__ __forceinline__ double warp_sum(double v) {
#pragma unroll
    for (int mask = 1; mask < 32; mask <<= 1) v += __shfl_xor_sync(~0u, v, mask);
    return v;
}

__device__ double block_sum(double v) {
    __shared__ double sums[32];
    v = warp_sum(v);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = v;
    __syncthreads();
    return warp_sum(threadIdx.x % 32 < blockDim.x / 32 ? sums[threadIdx.x % 32] : 0);
}

constexpr size_t SLAB = 768 * 40;

__global__ void sum_slab(const double *__restrict__ in, size_t n, double *out) {
    size_t begin = blockIdx.x * SLAB;
    size_t end = begin + SLAB < n ? begin + SLAB : n;
    double sum = 0;
#pragma unroll 4
    for (size_t i = begin + threadIdx.x; i < end; i += 768) sum += in[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

void reduce(const double *in, size_t n, double *out, double *scratch) {
    cudaMemset(out, 0, sizeof(double));
    if (n) sum_slab<<<(n + SLAB - 1) / SLAB, 768>>>(in, n, out);
}
