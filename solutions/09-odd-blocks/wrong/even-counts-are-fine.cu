// The accepted answer: make the count even. But 14 halves to 7.
// expect: wrong-result lost-value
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
    unsigned even = blocks + blocks % 2;
    add<<<1, even, even * sizeof(float)>>>(scratch, blocks, out);
}
