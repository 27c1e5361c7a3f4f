// Two launches: one sum a block, then the sum of those. Right for 262144 elements, wrong for 25000.
// TODO: make it right for every n.
#include <algorithm>

#include "reducelab.h"

constexpr unsigned BLOCK = 512;

__global__ void sum_blocks(const float *in, size_t n, float *sums) {
    extern __shared__ float partial[];
    unsigned thread = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + thread;

    partial[thread] = i < n ? in[i] : 0;
    __syncthreads();

    for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (thread < stride) partial[thread] += partial[thread + stride];
        __syncthreads();  // the next level reads what this one wrote
    }

    if (thread == 0) sums[blockIdx.x] = partial[0];
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    unsigned blocks = std::max<size_t>((n + BLOCK - 1) / BLOCK, 1);
    sum_blocks<<<blocks, BLOCK, BLOCK * sizeof(float)>>>(in, n, scratch);
    // One thread for each block's sum.
    sum_blocks<<<1, blocks, blocks * sizeof(float)>>>(scratch, blocks, out);
}
