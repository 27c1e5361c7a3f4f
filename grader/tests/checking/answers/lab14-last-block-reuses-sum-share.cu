// Wrong: sum_share starts from blockIdx.x, so it is right only when block 0 is last.
// One launch and no memset: whichever block finishes last adds up the blocks' sums.
#include <algorithm>

#include "reducelab.h"

constexpr unsigned WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffff;
constexpr unsigned BLOCK = 256;           // threads a block
constexpr unsigned LOADS = 4;             // loads that a thread has in flight
constexpr unsigned TILE = LOADS * BLOCK;  // elements a block takes at a time
constexpr unsigned BLOCKS_PER_MULTIPROCESSOR = 8;

// Adds this thread's share of the input. The blocks take tiles in turn.
__device__ int sum_share(const int *in, size_t n) {
    int sum = 0;
    size_t step = (size_t)gridDim.x * TILE;
    for (size_t start = (size_t)blockIdx.x * TILE + threadIdx.x; start < n; start += step) {
        // No load depends on another, so they all wait for memory together.
#pragma unroll
        for (unsigned load = 0; load < LOADS; load++) {
            size_t i = start + load * BLOCK;
            sum += i < n ? in[i] : 0;
        }
    }
    return sum;
}

// Lane 0 gets the warp's sum. A shuffle waits for the lanes in its mask, so nothing can race.
__device__ int sum_warp(int value) {
    for (unsigned offset = WARP / 2; offset > 0; offset /= 2) {
        value += __shfl_down_sync(ALL_LANES, value, offset);
    }
    return value;
}

// Thread 0 gets the block's sum.
__device__ int sum_block(int value) {
    __shared__ int warp_sums[BLOCK / WARP];
    unsigned lane = threadIdx.x % WARP;
    unsigned warp = threadIdx.x / WARP;

    value = sum_warp(value);
    if (lane == 0) warp_sums[warp] = value;
    __syncthreads();  // the first warp reads what the others wrote
    if (warp == 0) value = sum_warp(lane < BLOCK / WARP ? warp_sums[lane] : 0);
    return value;
}

__device__ unsigned counter = 0;
__device__ int block_sums[4096];

__global__ void sum_blocks(const int *in, size_t n, int *sums, int *out) {
    __shared__ bool last;
    int sum = sum_block(sum_share(in, n));
    if (threadIdx.x == 0) {
        block_sums[blockIdx.x] = sum;
        __threadfence();
        last = atomicAdd(&counter, 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (!last) return;
    sum = sum_block(sum_share(block_sums, gridDim.x));
    if (threadIdx.x == 0) {
        *out = sum;
        counter = 0;
    }
}

// Enough blocks to fill the GPU, but no more than there is work for, and at least one.
static unsigned count_blocks(size_t n) {
    int device, multiprocessors;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    size_t needed = (n + TILE - 1) / TILE;
    return std::clamp<size_t>(needed, 1, multiprocessors * BLOCKS_PER_MULTIPROCESSOR);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    sum_blocks<<<count_blocks(n), BLOCK>>>(in, n, scratch, out);
}
