// Floats are summed in doubles, in two kernels with shared-memory trees.
#include "reducelab.h"

template <class In, class Out>
__global__ void sum_wide(const In *in, size_t n, Out *out) {
    __shared__ double s[512];
    double sum = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += in[i];
    s[threadIdx.x] = sum;
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d > 0; d >>= 1) {
        if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = (Out)s[0];
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    double *parts = reinterpret_cast<double *>(scratch);
    sum_wide<<<600, 512>>>(in, n, parts);
    sum_wide<<<1, 512>>>(parts, 600, out);
}
