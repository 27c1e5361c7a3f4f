// An unrolled template that reads, waits, writes and waits. Thread 5 stores the result.
#include "reducelab.h"

template <unsigned B>
__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[128];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
#pragma unroll
    for (unsigned gap = 1; gap < B; gap *= 2) {
        bool works = t % (2 * gap) == 0;
        int other = works ? s[t + gap] : 0;
        __syncthreads();
        s[t] += other;
        __syncthreads();
    }
    if (t == 5) out[blockIdx.x] = s[0];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    do {
        size_t blocks = n ? (n + 127) / 128 : 1;
        add<128><<<blocks, 128>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
