// A tree that is right for any count, under a second launch of at most 100 threads.
#include "reducelab.h"

__global__ void add(const float *in, size_t n, float *out) {
    extern __shared__ float s[];
    unsigned t = threadIdx.x;
    float v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    s[t] = v;
    __syncthreads();
    for (unsigned left = blockDim.x; left > 1; left = (left + 1) / 2) {
        if (t < left / 2) s[t] += s[t + (left + 1) / 2];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    unsigned blocks = n < 37 * 512 ? n / 512 + 1 : 37;
    add<<<blocks, 512, 512 * sizeof(float)>>>(in, n, scratch);
    unsigned threads = blocks < 100 ? blocks : 100;
    add<<<1, threads, threads * sizeof(float)>>>(scratch, blocks, out);
}
