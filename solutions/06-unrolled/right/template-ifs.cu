// One `if` a level in a template, as Harris wrote it, for blocks of 1024.
#include "reducelab.h"

template <unsigned B>
__global__ void add(const int *in, size_t n, int *out) {
    extern __shared__ int s[];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * 2 * blockDim.x + t;
    s[t] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
    __syncthreads();
    if (B > 512) {
        if (t < 512) s[t] += s[t + 512];
        __syncthreads();
    }
    if (B > 256) {
        if (t < 256) s[t] += s[t + 256];
        __syncthreads();
    }
    if (B > 128) {
        if (t < 128) s[t] += s[t + 128];
        __syncthreads();
    }
    if (B > 64) {
        if (t < 64) s[t] += s[t + 64];
        __syncthreads();
    }
    if (t < 32) {
        int v = s[t];
        for (unsigned gap = 32; gap > 0; gap /= 2) {
            v += s[t + gap];
            __syncwarp();
            s[t] = v;
            __syncwarp();
        }
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 2047) / 2048 : 1;
        add<1024><<<blocks, 1024, 1024 * sizeof(int)>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
