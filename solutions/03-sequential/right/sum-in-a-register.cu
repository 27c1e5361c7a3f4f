// Each thread keeps its sum in a register. The barrier comes first in the loop.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[64];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    int v = i < n ? in[i] : 0;
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t >= gap && t < 2 * gap) s[t] = v;
        __syncthreads();
        if (t < gap) v += s[t + gap];
    }
    if (t == 0) out[blockIdx.x] = v;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 63) / 64 : 1;
        add<<<blocks, 64>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
