// The input is copied and padded into scratch; each block folds its part in global memory.
#include "reducelab.h"

__global__ void fold(int *data, int *out) {
    int *mine = data + (size_t)blockIdx.x * 2 * blockDim.x;
    for (int d = blockDim.x; d > 0; d >>= 1) {
        if (threadIdx.x < d) mine[threadIdx.x] += mine[threadIdx.x + d];
        __syncthreads();
    }
    if (threadIdx.x == 0) atomicAdd(out, mine[0]);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    cudaMemset(out, 0, sizeof(int));
    if (n == 0) return;
    size_t padded = (n + 1023) / 1024 * 1024;
    cudaMemcpy(scratch, in, n * sizeof(int), cudaMemcpyDeviceToDevice);
    if (padded > n) cudaMemset(scratch + n, 0, (padded - n) * sizeof(int));
    fold<<<padded / 1024, 512>>>(scratch, out);
}
