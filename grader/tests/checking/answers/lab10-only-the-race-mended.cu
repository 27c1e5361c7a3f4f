// Sets out[i] to weights[i] times the sum of the input, with the zeroing outside the kernel.
#include <algorithm>

#include "reducelab.h"

constexpr unsigned BLOCK = 128;
constexpr unsigned TILE = 2 * BLOCK;  // elements a block takes at a time
constexpr unsigned MAX_BLOCKS = 1024;

__global__ void weighted_sums(const double *in, size_t n, const double *weights, int count,
                              double *out) {
    __shared__ double partial[BLOCK];
    unsigned thread = threadIdx.x;

    double sum = 0;
    size_t step = (size_t)gridDim.x * TILE;
    for (size_t j = (size_t)blockIdx.x * TILE + thread; j < n; j += step) {
        sum += in[j] + in[j + BLOCK];
    }
    partial[thread] = sum;
    __syncthreads();

    for (unsigned stride = BLOCK / 2; stride > 0; stride /= 2) {
        if (thread < stride) partial[thread] += partial[thread + stride];
        __syncthreads();  // the next level reads what this one wrote
    }

    if (thread == 0) {
        for (int i = 0; i < count; i++) atomicAdd(&out[i], weights[i] * partial[0]);
    }
}

void reduce(const double *in, size_t n, const double *weights, int count, double *out,
            double *scratch) {
    unsigned blocks = std::clamp<size_t>((n + TILE - 1) / TILE, 1, MAX_BLOCKS);
    // Blocks cannot wait for each other, but a launch waits for whatever was queued before it.
    cudaMemset(out, 0, count * sizeof *out);
    weighted_sums<<<blocks, BLOCK>>>(in, n, weights, count, out);
}
