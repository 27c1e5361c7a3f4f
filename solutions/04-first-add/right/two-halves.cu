// A thread takes one element from each half of the input. Blocks of 1024.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    extern __shared__ int s[];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t, half = (n + 1) / 2;
    s[t] = (i < half ? in[i] : 0) + (i + half < n ? in[i + half] : 0);
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 2047) / 2048 : 1;
        add<<<blocks, 1024, 1024 * sizeof(int)>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
