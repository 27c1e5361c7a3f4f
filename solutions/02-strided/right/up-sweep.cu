// The up-sweep of a scan, which leaves the sum in the last slot.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[512];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        unsigned slot = 2 * gap * (t + 1) - 1;
        if (slot < blockDim.x) s[slot] += s[slot - gap];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[511];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 511) / 512 : 1;
        add<<<blocks, 512>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
