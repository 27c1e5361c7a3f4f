// Lab 14's ticket, with blocks of one warp.
#include "reducelab.h"

__device__ unsigned tickets;

__global__ void add(const int *in, size_t n, int *out, int *sums) {
    unsigned t = threadIdx.x;
    int v = 0;
    size_t first = (size_t)blockIdx.x * blockDim.x + t;
    for (size_t i = first; i < n / 4; i += gridDim.x * blockDim.x) {
        int4 q = reinterpret_cast<const int4 *>(in)[i];
        v += q.x + q.y + q.z + q.w;
    }
    if (first < n % 4) v += in[n - 1 - first];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t != 0) return;
    sums[blockIdx.x] = v;
    __threadfence();
    if (atomicAdd(&tickets, 1) != gridDim.x - 1) return;
    __threadfence();
    v = 0;
    for (unsigned b = 0; b < gridDim.x; b++) v += sums[b];
    *out = v;
    tickets = 0;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    add<<<n / 1024 < 4096 ? n / 1024 + 1 : 4096, 32>>>(in, n, out, scratch);
}
