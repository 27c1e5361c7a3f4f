// The first kernel as it was, launched until one value is left.
#include "reducelab.h"

__global__ void add(const float *in, size_t n, float *out) {
    __shared__ float s[512];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned gap = 512 / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    do {
        size_t blocks = n ? (n + 511) / 512 : 1;
        add<<<blocks, 512>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
