// Blocks of 1024 in dynamic shared memory. The sum gathers in the last slot.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    extern __shared__ int s[];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
        if ((t + 1) % (2 * gap) == 0) s[t] += s[t - gap];
        __syncthreads();
    }
    if (t == blockDim.x - 1) out[blockIdx.x] = s[t];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 1023) / 1024 : 1;
        add<<<blocks, 1024, 1024 * sizeof(int)>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
