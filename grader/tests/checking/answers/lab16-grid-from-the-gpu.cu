// A float sum whose last bits change from run to run, and from one GPU to another.
// TODO: make the order of the additions depend on n alone, and keep the speed.
#include <algorithm>

#include "reducelab.h"

constexpr unsigned WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffff;
constexpr unsigned BLOCK = 256;           // threads a block
constexpr unsigned LOADS = 4;             // loads that a thread has in flight
constexpr unsigned TILE = LOADS * BLOCK;  // elements a block takes at a time
constexpr unsigned BLOCKS_PER_MULTIPROCESSOR = 8;

// Adds this thread's share of the input. The blocks take tiles in turn.
__device__ float sum_share(const float *in, size_t n) {
    float sum = 0;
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
__device__ float sum_warp(float value) {
    for (unsigned offset = WARP / 2; offset > 0; offset /= 2) {
        value += __shfl_down_sync(ALL_LANES, value, offset);
    }
    return value;
}

// Thread 0 gets the block's sum.
__device__ float sum_block(float value) {
    __shared__ float warp_sums[BLOCK / WARP];
    unsigned lane = threadIdx.x % WARP;
    unsigned warp = threadIdx.x / WARP;

    value = sum_warp(value);
    if (lane == 0) warp_sums[warp] = value;
    __syncthreads();  // the first warp reads what the others wrote
    if (warp == 0) value = sum_warp(lane < BLOCK / WARP ? warp_sums[lane] : 0);
    return value;
}

__global__ void sum_blocks(const float *in, size_t n, float *total) {
    float sum = sum_block(sum_share(in, n));
    if (threadIdx.x == 0) total[blockIdx.x] = sum;
}

// Enough blocks to fill the GPU, but no more than there is work for, and at least one.
static unsigned count_blocks(size_t n) {
    int device, multiprocessors;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    size_t needed = (n + TILE - 1) / TILE;
    return std::clamp<size_t>(needed, 1, multiprocessors * BLOCKS_PER_MULTIPROCESSOR);
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    cudaMemset(out, 0, sizeof *out);
    unsigned g = count_blocks(n);
    sum_blocks<<<g, BLOCK>>>(in, n, scratch);
    sum_blocks<<<1, BLOCK>>>(scratch, g, out);
}
