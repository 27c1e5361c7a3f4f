// The whole block stages each tile in shared memory, and its first warp adds it up.
#include "reducelab.h"

__device__ __forceinline__ float warp_sum(float v) {
#pragma unroll
    for (int mask = 1; mask < 32; mask <<= 1) v += __shfl_xor_sync(~0u, v, mask);
    return v;
}

__global__ void sum_staged(const float *in, unsigned n, float *out) {
    extern __shared__ float stage[];
    float sum = 0;
    for (unsigned base = blockIdx.x * blockDim.x; base < n; base += gridDim.x * blockDim.x) {
        stage[threadIdx.x] = base + threadIdx.x < n ? in[base + threadIdx.x] : 0;
        __syncthreads();
        if (threadIdx.x < 32) {
            float part = 0;
            for (unsigned k = threadIdx.x; k < blockDim.x; k += 32) part += stage[k];
            sum += part;
        }
        __syncthreads();
    }
    if (threadIdx.x < 32) sum = warp_sum(sum);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    sum_staged<<<1000, 384, 384 * sizeof(float)>>>(in, n, scratch);
    sum_staged<<<1, 384, 384 * sizeof(float)>>>(scratch, 1000, out);
}
