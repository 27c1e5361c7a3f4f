// Cooperative groups: cg::reduce over tiles of 32, then an atomic a block.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "reducelab.h"

namespace cg = cooperative_groups;

__global__ void sum_groups(const float *in, size_t n, float *out) {
    __shared__ float sums[32];
    auto block = cg::this_thread_block();
    auto tile = cg::tiled_partition<32>(block);
    float sum = 0;
    for (size_t i = blockIdx.x * block.size() + block.thread_rank(); i < n;
         i += gridDim.x * block.size())
        sum += in[i];
    sum = cg::reduce(tile, sum, cg::plus<float>());
    if (tile.thread_rank() == 0) sums[tile.meta_group_rank()] = sum;
    block.sync();
    if (tile.meta_group_rank() == 0) {
        sum = tile.thread_rank() < tile.meta_group_size() ? sums[tile.thread_rank()] : 0;
        sum = cg::reduce(tile, sum, cg::plus<float>());
        if (tile.thread_rank() == 0) atomicAdd(out, sum);
    }
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaMemset(out, 0, sizeof(float));
    sum_groups<<<2 * sms, 768>>>(in, n, out);
}
