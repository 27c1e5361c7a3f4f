// The largest cap allowed, with blocks of 64 and shuffles.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[1];
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t == 32) s[0] = v;
    __syncthreads();
    if (t == 0) atomicAdd(out, v + s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    unsigned blocks = n / 64 < 65535 ? n / 64 + 1 : 65535;
    add<<<blocks, 64>>>(in, n, out);
}
