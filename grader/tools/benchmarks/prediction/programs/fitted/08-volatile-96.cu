// Blocks of 96 doubles fold three ways, then a volatile tail with __syncwarp.
#include "reducelab.h"

__device__ void finish_warp(volatile double *s, int t) {
    for (int d = 16; d > 0; d /= 2) {
        if (t < d) s[t] = s[t] + s[t + d];
        __syncwarp();
    }
}

__global__ void sum_blocks(const double *in, int n, double *out) {
    __shared__ double s[96];
    int t = threadIdx.x, i = blockIdx.x * 192 + t;
    s[t] = (i < n ? in[i] : 0) + (i + 96 < n ? in[i + 96] : 0);
    __syncthreads();
    if (t < 32) {
        s[t] += s[t + 32] + s[t + 64];
        __syncwarp();
        finish_warp(s, t);
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const double *in, size_t n, double *out, double *scratch) {
    while (n > 192) {
        size_t blocks = (n + 192 - 1) / 192;
        sum_blocks<<<blocks, 96>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += (blocks + 31) / 32 * 32;
    }
    sum_blocks<<<1, 96>>>(in, n, out);
}
