// A minimum: each thread buffers up to 16 values in a local array, then scans them.
#include "reducelab.h"

__global__ void least(const long long *in, int n, long long *out) {
    __shared__ long long s[256];
    long long buffer[16];
    int count = 0, t = threadIdx.x;
    for (int i = blockIdx.x * 4096 + t; i < n && count < 16; i += 256) buffer[count++] = in[i];
    long long best = LLONG_MAX;
    while (count > 0) best = min(best, buffer[--count]);
    s[t] = best;
    __syncthreads();
    for (int d = 128; d > 0; d /= 2) {
        if (t < d && s[t + d] < s[t]) s[t] = s[t + d];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const long long *in, size_t n, long long *out, long long *scratch) {
    while (n > 4096) {
        size_t blocks = (n + 4096 - 1) / 4096;
        least<<<blocks, 256>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += (blocks + 31) / 32 * 32;
    }
    least<<<1, 256>>>(in, n, out);
}
