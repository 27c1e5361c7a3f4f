// A 48 KB tile is copied to shared memory and summed there, which limits occupancy.
#include "reducelab.h"

__device__ int warp_sum(int v) {
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
    return v;
}

constexpr int TILE = 12288;

__global__ void sum_tile(const int *in, int n, int *out) {
    __shared__ int tile[TILE];
    int base = blockIdx.x * TILE, count = min(TILE, n - base);
    for (int i = threadIdx.x; i < count; i += blockDim.x) tile[i] = in[base + i];
    __syncthreads();
    int sum = 0;
    for (int i = threadIdx.x; i < count; i += blockDim.x) sum += tile[i];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    cudaMemset(out, 0, sizeof(int));
    if (n > 0) sum_tile<<<(n + TILE - 1) / TILE, 128>>>(in, n, out);
}
