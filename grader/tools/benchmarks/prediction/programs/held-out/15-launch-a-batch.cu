// The host cuts the input into batches of 2^20 elements and launches a kernel for each.
#include "reducelab.h"

__device__ int warp_sum(int v) {
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
    return v;
}

__device__ int block_sum(int v) {
    __shared__ int sums[32];
    v = warp_sum(v);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = v;
    __syncthreads();
    if (threadIdx.x < 32) v = warp_sum(threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0);
    return v;
}

__global__ void add_batch(const int *batch, int count, int *out) {
    int sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        sum += batch[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    const size_t BATCH = 1 << 20;
    cudaMemset(out, 0, sizeof(int));
    for (size_t first = 0; first < n; first += BATCH)
        add_batch<<<256, 512>>>(in + first, n - first < BATCH ? n - first : BATCH, out);
}
