// Shuffles, then one atomic a warp. No second launch.
#include "reducelab.h"

__global__ void add(const float *in, size_t n, float *out) {
    unsigned t = threadIdx.x;
    float v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t % 32 == 0) atomicAdd(out, v);
}

void reduce(const float *in, size_t n, float *out, float *) {
    cudaMemset(out, 0, sizeof(float));
    add<<<32, 128>>>(in, n, out);
}
