// The second block is rounded up to a power of two, which can pass 1024.
// expect: launch-error
#include "reducelab.h"

__global__ void add(const float *in, size_t n, float *out) {
    extern __shared__ float s[];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    unsigned blocks = n ? (n + 511) / 512 : 1;
    add<<<blocks, 512, 512 * sizeof(float)>>>(in, n, scratch);
    unsigned threads = 1;
    while (threads < blocks) threads *= 2;
    add<<<1, threads, threads * sizeof(float)>>>(scratch, blocks, out);
}
