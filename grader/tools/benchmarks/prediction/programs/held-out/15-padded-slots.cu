// An element a thread; each warp's atomic goes to one of 32 slots a cache line apart.
#include "reducelab.h"

__device__ __forceinline__ int warp_sum(int v) {
#pragma unroll
    for (int mask = 1; mask < 32; mask <<= 1) v += __shfl_xor_sync(~0u, v, mask);
    return v;
}

__global__ void scatter(const int *in, size_t n, int *slots) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    int sum = warp_sum(i < n ? in[i] : 0);
    if (threadIdx.x % 32 == 0) atomicAdd(&slots[i / 32 % 32 * 32], sum);
}

__global__ void gather(const int *slots, int *out) {
    int sum = warp_sum(slots[threadIdx.x * 32]);
    if (threadIdx.x == 0) *out = sum;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    cudaMemset(scratch, 0, 1024 * sizeof(int));
    scatter<<<n / 512 + 1, 512>>>(in, n, scratch);
    gather<<<1, 32>>>(scratch, out);
}
