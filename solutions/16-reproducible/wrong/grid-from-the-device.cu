// No atomics, but the parts change with the number of multiprocessors.
// expect: wrong-result
#include "reducelab.h"

__global__ void add(const float *in, size_t n, float *out) {
    __shared__ float s[256];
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
    int count;
    cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0);
    add<<<2 * count, 256>>>(in, n, scratch);
    add<<<1, 256>>>(scratch, 2 * count, out);
}
