// Cooperative groups: an int4 a thread, tiles of 16, and a shared atomic a tile.
#include <cooperative_groups.h>

#include "reducelab.h"

namespace cg = cooperative_groups;

__global__ void sum_tiles(const int *in, int n, int *out) {
    __shared__ int total;
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
    if (block.thread_rank() == 0) total = 0;
    block.sync();
    int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    if (i < n / 4) {
        int4 q = ((const int4 *)in)[i];
        sum = q.x + q.y + q.z + q.w;
    }
    if (i < n % 4) sum += in[n - 1 - i];
    for (int d = tile.size() / 2; d > 0; d /= 2) sum += tile.shfl_down(sum, d);
    if (tile.thread_rank() == 0) atomicAdd(&total, sum);
    block.sync();
    if (block.thread_rank() == 0) atomicAdd(out, total);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    cudaMemset(out, 0, sizeof(int));
    sum_tiles<<<n / (4 * 384) + 1, 384>>>(in, n, out);
}
