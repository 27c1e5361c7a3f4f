// Positive and negative values go to separate shared sums, by an if/else on the data.
#include "reducelab.h"

__global__ void sum_signs(const float *in, int n, float *out) {
    __shared__ float gains[192], losses[192];
    int t = threadIdx.x;
    gains[t] = losses[t] = 0;
    int end = min(n, (int)(blockIdx.x + 1) * 3072);
    for (int i = blockIdx.x * 3072 + t; i < end; i += blockDim.x) {
        float x = in[i];
        if (x >= 0) {
            gains[t] += x;
        } else {
            losses[t] -= x;
        }
    }
    __syncthreads();
    for (int live = blockDim.x; live > 1; live = (live + 1) / 2) {
        int half = (live + 1) / 2;
        if (t + half < live) {
            gains[t] += gains[t + half];
            losses[t] += losses[t + half];
        }
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = gains[0] - losses[0];
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    while (n > 3072) {
        size_t blocks = (n + 3072 - 1) / 3072;
        sum_signs<<<blocks, 192>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += (blocks + 31) / 32 * 32;
    }
    sum_signs<<<1, 192>>>(in, n, out);
}
