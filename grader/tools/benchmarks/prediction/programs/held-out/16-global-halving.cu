// A launch a level: the upper half is added onto the lower, in place in global memory.
#include "reducelab.h"

__global__ void halve(const float *from, float *to, int n, int half) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < half) to[i] = from[i] + (i + half < n ? from[i + half] : 0.0f);
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    if (n == 0) {
        cudaMemset(out, 0, sizeof(float));
        return;
    }
    while (n > 1) {
        int half = (n + 1) / 2;
        halve<<<(half + 255) / 256, 256>>>(in, scratch, n, half);
        in = scratch;
        n = half;
    }
    cudaMemcpy(out, in, sizeof(float), cudaMemcpyDeviceToDevice);
}
