// Every lane works at every level, and waits between reading and writing. Blocks of 64.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[64];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * 2 * blockDim.x + t;
    s[t] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
    __syncthreads();
    if (t < 32) {
        int v = s[t];
        for (unsigned gap = 32; gap > 0; gap /= 2) {
            v += s[t + gap];
            __syncwarp();
            s[t] = v;
            __syncwarp();
        }
    }
    if (t == 31) out[blockIdx.x] = s[0];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 127) / 128 : 1;
        add<<<blocks, 64>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
