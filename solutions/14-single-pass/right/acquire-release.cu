// An acquire-release ticket in place of both fences.
#include <cuda/atomic>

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
    cuda::atomic_ref<unsigned, cuda::thread_scope_device> counter(tickets);
    if (counter.fetch_add(1, cuda::memory_order_acq_rel) != gridDim.x - 1) return;
    v = 0;
    for (unsigned b = 0; b < gridDim.x; b++) v += sums[b];
    *out = v;
    counter.store(0, cuda::memory_order_relaxed);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    add<<<48, 32>>>(in, n, out, scratch);
}
