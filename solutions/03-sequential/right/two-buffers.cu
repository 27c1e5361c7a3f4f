// Each level writes into the other of two buffers. The last thread stores the result.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    unsigned t = threadIdx.x;
    __shared__ int s[2][128];
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[0][t] = i < n ? in[i] : 0;
    __syncthreads();
    int from = 0;
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2, from ^= 1) {
        if (t < gap) s[from ^ 1][t] = s[from][t] + s[from][t + gap];
        __syncthreads();
    }
    if (t == 127) out[blockIdx.x] = s[from][0];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 127) / 128 : 1;
        add<<<blocks, 128>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
