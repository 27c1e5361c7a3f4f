// A macro writes out every level, each with its barrier.
#include "reducelab.h"

#define LEVEL(gap)                       \
    if (t < (gap)) s[t] += s[t + (gap)]; \
    __syncthreads()

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[128];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * 2 * blockDim.x + t;
    s[t] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
    __syncthreads();
    LEVEL(64);
    LEVEL(32);
    LEVEL(16);
    LEVEL(8);
    LEVEL(4);
    LEVEL(2);
    LEVEL(1);
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 255) / 256 : 1;
        add<<<blocks, 128>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
