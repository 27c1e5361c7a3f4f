// The last block reads past the end of the input.
// expect: out-of-bounds
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[256];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = in[i];
    __syncthreads();
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        if (t % (2 * gap) == 0) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 255) / 256 : 1;
        add<<<blocks, 256>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
