// cg::reduce over a tile as wide as the block.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "reducelab.h"

namespace cg = cooperative_groups;

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ cg::block_tile_memory<256> memory;
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    auto tile = cg::tiled_partition<256>(cg::this_thread_block(memory));
    v = cg::reduce(tile, v, cg::plus<int>());
    if (t == 0) atomicAdd(out, v);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<16, 256>>>(in, n, out);
}
