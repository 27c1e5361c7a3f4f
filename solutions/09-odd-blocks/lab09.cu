// Two launches of one kernel. Its block is always a power of two, however much there is to add.
#include <algorithm>

#include "reducelab.h"

constexpr unsigned BLOCK = 512;
constexpr unsigned BLOCKS_PER_MULTIPROCESSOR = 4;

__global__ void sum_blocks(const float *in, size_t n, float *sums) {
    __shared__ float partial[BLOCK];
    unsigned thread = threadIdx.x;

    // This loop fits any n to any grid: 13 values leave most threads at zero, 1100 take three
    // turns.
    float sum = 0;
    size_t step = (size_t)gridDim.x * BLOCK;
    for (size_t i = (size_t)blockIdx.x * BLOCK + thread; i < n; i += step) sum += in[i];
    partial[thread] = sum;
    __syncthreads();

    // Halving loses nothing only if every count on the way down is even.
    for (unsigned stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (thread < stride) partial[thread] += partial[thread + stride];
        __syncthreads();  // the next level reads what this one wrote
    }

    if (thread == 0) sums[blockIdx.x] = partial[0];
}

// Enough blocks to fill the GPU, but no more than there is work for, and at least one.
static unsigned count_blocks(size_t n) {
    int device, multiprocessors;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    size_t needed = (n + BLOCK - 1) / BLOCK;
    return std::clamp<size_t>(needed, 1, multiprocessors * BLOCKS_PER_MULTIPROCESSOR);
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    unsigned blocks = count_blocks(n);
    sum_blocks<<<blocks, BLOCK>>>(in, n, scratch);
    sum_blocks<<<1, BLOCK>>>(scratch, blocks, out);
}
