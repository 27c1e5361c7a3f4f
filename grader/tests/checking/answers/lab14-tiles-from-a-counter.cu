// One launch and no memset: whichever block finishes last adds up the blocks' sums.
#include <algorithm>

#include "reducelab.h"

constexpr unsigned WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffff;
constexpr unsigned BLOCK = 256;           // threads a block
constexpr unsigned LOADS = 4;             // loads that a thread has in flight
constexpr unsigned TILE = LOADS * BLOCK;  // elements a block takes at a time
constexpr unsigned BLOCKS_PER_MULTIPROCESSOR = 8;

__device__ unsigned next;
// Adds's share of the input. The blocks take tiles in turn.
__device__ int sum_share(const int *in, size_t n) {
    int sum = 0;
    __shared__ unsigned tile;
    for (;;) {
        __syncthreads();
        if (threadIdx.x == 0) tile = atomicAdd(&next, 1);
        __syncthreads();
        if ((size_t)tile * TILE >= n) break;
        size_t start = (size_t)tile * TILE + threadIdx.x;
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

__device__ unsigned tickets_taken = 0;  // zero again at the end of every launch

// Publishes this block's sum, and says whether every other block has already published its own.
__device__ bool publish(int *sums, int sum) {
    sums[blockIdx.x] = sum;
    __threadfence();  // whoever sees our ticket also sees our sum
    bool last = atomicAdd(&tickets_taken, 1) == gridDim.x - 1;
    __threadfence();  // our reads of the other sums come after their tickets
    return last;
}

__global__ void sum_all(const int *in, size_t n, int *sums, int *out) {
    __shared__ bool last;

    int sum = sum_block(sum_share(in, n));
    if (threadIdx.x == 0) last = publish(sums, sum);
    __syncthreads();  // shares the verdict, and frees sum_block's shared memory for a second use
    if (!last) return;

    int total = 0;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += BLOCK) total += sums[block];
    total = sum_block(total);
    if (threadIdx.x == 0) {
        *out = total;
        next = 0;
        tickets_taken = 0;  // for the next call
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
    sum_all<<<count_blocks(n), BLOCK>>>(in, n, scratch, out);
}
