// Step 7: a fixed number of blocks walks the whole input, so the tree is paid for only once.
#include <algorithm>

#include "reducelab.h"

constexpr unsigned WARP = 32;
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

// Folds partial[0..63] into partial[0]. One warp does it, so the others need not wait.
__device__ void sum_last_warp(int *partial, unsigned lane) {
#pragma unroll
    for (unsigned stride = WARP; stride > 0; stride /= 2) {
        if (lane < stride) partial[lane] += partial[lane + stride];
        __syncwarp();  // lanes do not move in lockstep: this orders one level before the next
    }
}

__global__ void sum_blocks(const int *in, size_t n, int *sums) {
    __shared__ int partial[BLOCK];
    unsigned thread = threadIdx.x;

    partial[thread] = sum_share(in, n);
    __syncthreads();

#pragma unroll
    for (unsigned stride = BLOCK / 2; stride > WARP; stride /= 2) {
        if (thread < stride) partial[thread] += partial[thread + stride];
        __syncthreads();  // the next level reads what this one wrote
    }
    if (thread < WARP) sum_last_warp(partial, thread);

    if (thread == 0) sums[blockIdx.x] = partial[0];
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
    unsigned blocks = count_blocks(n);
    sum_blocks<<<blocks, BLOCK>>>(in, n, scratch);
    sum_blocks<<<1, BLOCK>>>(scratch, blocks, out);
}
