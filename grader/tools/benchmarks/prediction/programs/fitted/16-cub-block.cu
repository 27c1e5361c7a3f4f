// cub::BlockReduce over twelve striped items a thread, in passes.
#include <cub/block/block_reduce.cuh>

#include "reducelab.h"

constexpr int THREADS = 192, ITEMS = 12, TILE = THREADS * ITEMS;

__global__ void sum_tile(const float *in, int n, float *out) {
    using Reduce = cub::BlockReduce<float, THREADS>;
    __shared__ Reduce::TempStorage temp;
    float items[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        int i = blockIdx.x * TILE + k * THREADS + threadIdx.x;
        items[k] = i < n ? in[i] : 0.0f;
    }
    float sum = Reduce(temp).Sum(items);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    while (n > TILE) {
        size_t blocks = (n + TILE - 1) / TILE;
        sum_tile<<<blocks, THREADS>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += (blocks + 31) / 32 * 32;
    }
    sum_tile<<<1, THREADS>>>(in, n, out);
}
