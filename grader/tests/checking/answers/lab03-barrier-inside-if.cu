// Step 3: sequential addressing. Each level folds the upper half onto the lower half.
#include "reducelab.h"

constexpr unsigned BLOCK = 256;  // threads a block

__global__ void sum_blocks(const int *in, size_t n, int *sums) {
    __shared__ int partial[BLOCK];
    unsigned thread = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + thread;

    partial[thread] = i < n ? in[i] : 0;  // zero pads the last block
    __syncthreads();

    // Neighbouring threads read neighbouring words, so no two share a bank.
    for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (thread < stride) {
            partial[thread] += partial[thread + stride];
            __syncthreads();
        }  // the next level reads what this one wrote
    }

    if (thread == 0) sums[blockIdx.x] = partial[0];
}

// Each pass leaves one sum a block in scratch, until a single block can finish.
void reduce(const int *in, size_t n, int *out, int *scratch) {
    while (n > BLOCK) {
        unsigned blocks = (n + BLOCK - 1) / BLOCK;
        sum_blocks<<<blocks, BLOCK>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += blocks;  // a pass must not write where it reads
    }
    sum_blocks<<<1, BLOCK>>>(in, n, out);
}
