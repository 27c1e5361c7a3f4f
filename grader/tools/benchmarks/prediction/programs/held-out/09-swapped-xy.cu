// A 2-D block reads 64 x 64 tiles with x and y swapped, so warps go down columns.
#include "reducelab.h"

__global__ void sum_tile(const float *in, int n, float *out) {
    __shared__ float s[256];
    int t = threadIdx.y * 16 + threadIdx.x;
    float sum = 0;
    for (int row = threadIdx.x; row < 64; row += 16) {
        for (int col = threadIdx.y; col < 64; col += 16) {
            int i = blockIdx.x * 4096 + row * 64 + col;
            if (i < n) sum += in[i];
        }
    }
    s[t] = sum;
    __syncthreads();
    for (int d = 128; d > 0; d >>= 1) {
        if (t < d) s[t] += s[t + d];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    while (n > 4096) {
        size_t blocks = (n + 4096 - 1) / 4096;
        sum_tile<<<blocks, dim3(16, 16)>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += (blocks + 31) / 32 * 32;
    }
    sum_tile<<<1, dim3(16, 16)>>>(in, n, out);
}
