// Counts the working threads down, in blocks of 1024 with dynamic shared memory.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    extern __shared__ int s[];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned workers = blockDim.x / 2, gap = 1; workers > 0; workers /= 2, gap *= 2) {
        if (t < workers) s[2 * gap * t] += s[2 * gap * t + gap];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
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
