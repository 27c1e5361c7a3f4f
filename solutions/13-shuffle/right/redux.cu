// __reduce_add_sync where there is one, and one atomic a warp with no shared memory.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    unsigned t = threadIdx.x;
    int v = 0;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v += in[i];
#if __CUDA_ARCH__ >= 800
    v = __reduce_add_sync(~0u, v);
#else
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
#endif
    if (t % 32 == 0) atomicAdd(out, v);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<8, 1024>>>(in, n, out);
}
