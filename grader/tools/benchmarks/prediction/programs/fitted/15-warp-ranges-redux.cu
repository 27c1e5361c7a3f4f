// Each warp owns 2048 contiguous elements and ends with __reduce_add_sync.
#include "reducelab.h"

__global__ void sum_warps(const int *in, unsigned n, int *out) {
    unsigned warp = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
    unsigned lane = threadIdx.x % 32;
    unsigned end = min(n, (warp + 1) * 2048);
    int sum = 0;
#pragma unroll 8
    for (unsigned i = warp * 2048 + lane; i < end; i += 32) sum += in[i];
    sum = __reduce_add_sync(0xffffffff, sum);
    if (lane == 0) atomicAdd(out, sum);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    cudaMemset(out, 0, sizeof(int));
    sum_warps<<<n / (3 * 2048) + 1, 96>>>(in, n, out);
}
