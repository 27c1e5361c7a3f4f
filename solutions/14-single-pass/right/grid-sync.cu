// A cooperative launch, whose grid barrier takes the place of the ticket.
#include <cooperative_groups.h>

#include "reducelab.h"

namespace cg = cooperative_groups;

__global__ void add(const int *in, size_t n, int *out, int *sums) {
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t == 0) sums[blockIdx.x] = v;
    cg::this_grid().sync();
    if (blockIdx.x != 0) return;
    v = t < gridDim.x ? sums[t] : 0;
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t == 0) *out = v;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    void *arguments[] = {&in, &n, &out, &scratch};
    cudaLaunchCooperativeKernel((void *)add, 32, 32, arguments);
}
