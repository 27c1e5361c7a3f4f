// Cooperative groups, with cg::reduce for the last warp.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "reducelab.h"

namespace cg = cooperative_groups;

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[512];
    unsigned t = threadIdx.x;
    cg::thread_block block = cg::this_thread_block();
    size_t i = (size_t)blockIdx.x * 2 * blockDim.x + t;
    s[t] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
    block.sync();
    for (unsigned gap = blockDim.x / 2; gap > 32; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        block.sync();
    }
    auto warp = cg::tiled_partition<32>(block);
    if (warp.meta_group_rank() != 0) return;
    int v = cg::reduce(warp, s[t] + s[t + 32], cg::plus<int>());
    if (t == 0) out[blockIdx.x] = v;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 1023) / 1024 : 1;
        add<<<blocks, 512>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
