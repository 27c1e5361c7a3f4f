// Step 5: the last warp finishes the tree by itself, with no block barrier.
#include "reducelab.h"

constexpr unsigned BLOCK = 256;       // threads a block
constexpr unsigned TILE = 2 * BLOCK;  // elements a block

__global__ void sum_blocks(const int *in, size_t n, int *sums) {
    __shared__ int partial[BLOCK];
    unsigned thread = threadIdx.x;
    size_t i = (size_t)blockIdx.x * TILE + thread;

    // The two elements are a block apart, so that each load of a warp is one run of memory.
    int first = i < n ? in[i] : 0;
    int second = i + BLOCK < n ? in[i + BLOCK] : 0;
    partial[thread] = first + second;
    __syncthreads();

    // TODO: stop this loop when one warp is enough, and let that warp finish the tree
    // without __syncthreads().
    for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (thread < stride) partial[thread] += partial[thread + stride];
        __syncthreads();  // the next level reads what this one wrote
    }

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
