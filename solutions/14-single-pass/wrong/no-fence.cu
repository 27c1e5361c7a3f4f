// Nothing orders a block's sum before its ticket.
// expect: global-race missing-writer-fence
#include "reducelab.h"

__device__ unsigned tickets;

__global__ void add(const int *in, size_t n, int *out, int *sums) {
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t != 0) return;
    sums[blockIdx.x] = v;
    if (atomicAdd(&tickets, 1) != gridDim.x - 1) return;
    v = 0;
    for (unsigned b = 0; b < gridDim.x; b++) v += sums[b];
    *out = v;
    tickets = 0;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    add<<<48, 32>>>(in, n, out, scratch);
}
