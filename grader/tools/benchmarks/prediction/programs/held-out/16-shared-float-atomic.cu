// After a grid-stride loop, every thread adds atomically to one shared float.
#include "reducelab.h"

__global__ void sum_all(const float *in, int n, float *out) {
    __shared__ float total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    float mine = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        mine += in[i];
    atomicAdd(&total, mine);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(out, total);
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    cudaMemset(out, 0, sizeof(float));
    size_t blocks = n / 2048 + 1;
    if (blocks > 2048) blocks = 2048;
    sum_all<<<blocks, 128>>>(in, n, out);
}
