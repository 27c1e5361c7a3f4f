// The sum and the ticket share one atomic, which each warp makes.
#include "reducelab.h"

__device__ unsigned long long tally;

__global__ void add(const int *in, size_t n, int *out) {
    unsigned t = threadIdx.x;
    int v = 0;
    size_t first = (size_t)blockIdx.x * blockDim.x + t;
    for (size_t i = first; i < n / 4; i += gridDim.x * blockDim.x) {
        int4 q = reinterpret_cast<const int4 *>(in)[i];
        v += q.x + q.y + q.z + q.w;
    }
    if (first < n % 4) v += in[n - 1 - first];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_xor_sync(~0u, v, gap);
    if (t % 32 != 0) return;
    unsigned long long before = atomicAdd(&tally, (unsigned long long)v << 32 | 1);
    if ((unsigned)before != gridDim.x * blockDim.x / 32 - 1) return;
    *out = (int)(before >> 32) + v;
    tally = 0;
}

void reduce(const int *in, size_t n, int *out, int *) {
    add<<<n / 4096 + 1, 128>>>(in, n, out);
}
