// A 32 x 8 block: rows are summed by shuffles, then one thread adds the rows.
#include "reducelab.h"

__device__ int warp_sum(int v) {
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
    return v;
}

__global__ void sum_2d(const int *in, size_t n, int *out) {
    __shared__ int rows[8];
    size_t base = (size_t)blockIdx.x * 1536 + threadIdx.y * 32 + threadIdx.x;
    int sum = 0;
    for (int k = 0; k < 6; k++)
        if (base + k * 256 < n) sum += in[base + k * 256];
    sum = warp_sum(sum);
    if (threadIdx.x == 0) rows[threadIdx.y] = sum;
    __syncthreads();
    if (threadIdx.x == 0 && threadIdx.y == 0) {
        for (unsigned y = 1; y < blockDim.y; y++) sum += rows[y];
        atomicAdd(out, sum);
    }
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    cudaMemset(out, 0, sizeof(int));
    sum_2d<<<n / 1536 + 1, dim3(32, 8)>>>(in, n, out);
}
