// A templated block size, two loads a turn, and a volatile tail with __syncwarp.
#include "reducelab.h"

template <unsigned SIZE>
__global__ void sum_blocks(const int *in, unsigned n, int *out) {
    extern __shared__ int s[];
    unsigned t = threadIdx.x;
    int sum = 0;
    for (unsigned i = blockIdx.x * SIZE * 2 + t; i < n; i += SIZE * 2 * gridDim.x) {
        sum += in[i];
        if (i + SIZE < n) sum += in[i + SIZE];
    }
    s[t] = sum;
    __syncthreads();
#pragma unroll
    for (unsigned d = SIZE / 2; d > 32; d >>= 1) {
        if (t < d) s[t] = sum += s[t + d];
        __syncthreads();
    }
    if (t < 32) {
        volatile int *v = s;
#pragma unroll
        for (int d = 32; d > 0; d >>= 1) {
            sum += v[t + d];
            __syncwarp();
            v[t] = sum;
            __syncwarp();
        }
    }
    if (t == 0) out[blockIdx.x] = sum;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    sum_blocks<256><<<64, 256, 256 * sizeof(int)>>>(in, n, scratch);
    sum_blocks<64><<<1, 64, 64 * sizeof(int)>>>(scratch, 64, out);
}
