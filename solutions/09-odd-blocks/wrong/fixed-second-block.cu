// The second block is always 1024 threads, with no loop for further sums.
// expect: wrong-result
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
    add<<<1, 1024, 1024 * sizeof(float)>>>(scratch, blocks, out);
}
