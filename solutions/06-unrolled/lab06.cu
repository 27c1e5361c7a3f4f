// Step 6: the block size is known when compiling, so the whole tree is straight-line code.
#include "reducelab.h"

constexpr unsigned WARP = 32;
constexpr unsigned BLOCK = 256;       // threads a block
constexpr unsigned TILE = 2 * BLOCK;  // elements a block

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
    size_t i = (size_t)blockIdx.x * TILE + thread;

    // The two elements are a block apart, so that each load of a warp is one run of memory.
    int first = i < n ? in[i] : 0;
    int second = i + BLOCK < n ? in[i + BLOCK] : 0;
    partial[thread] = first + second;
    __syncthreads();

    // BLOCK is a constant, unlike blockDim.x, so each stride becomes part of an instruction.
#pragma unroll
    for (unsigned stride = BLOCK / 2; stride > WARP; stride /= 2) {
        if (thread < stride) partial[thread] += partial[thread + stride];
        __syncthreads();  // the next level reads what this one wrote
    }
    if (thread < WARP) sum_last_warp(partial, thread);

    if (thread == 0) sums[blockIdx.x] = partial[0];
}

// Each pass leaves one sum a block in scratch, until a single block can finish.
void reduce(const int *in, size_t n, int *out, int *scratch) {
    while (n > TILE) {
        unsigned blocks = (n + TILE - 1) / TILE;
        sum_blocks<<<blocks, BLOCK>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += blocks;  // a pass must not write where it reads
    }
    sum_blocks<<<1, BLOCK>>>(in, n, out);
}
