// The second launch adds 512 values, however many the first one wrote.
// expect: uninitialized-read
#include "reducelab.h"

__global__ void add(const float *in, size_t n, float *out) {
    extern __shared__ float s[];
    unsigned t = threadIdx.x;
    float v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    s[t] = v;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    unsigned blocks = n < 512 * 512 ? n / 512 + 1 : 512;
    add<<<blocks, 512, 512 * sizeof(float)>>>(in, n, scratch);
    add<<<1, 512, 512 * sizeof(float)>>>(scratch, 512, out);
}
