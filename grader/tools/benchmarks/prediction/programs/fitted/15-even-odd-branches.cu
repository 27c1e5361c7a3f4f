// Divergent: even threads walk the first half forwards, odd ones the rest backwards.
#include "reducelab.h"

__global__ void sum_both_ends(const int *in, int n, int *out) {
    __shared__ int s[256];
    int id = blockIdx.x * blockDim.x + threadIdx.x, step = gridDim.x * blockDim.x / 2, sum = 0;
    if (id % 2 == 0) {
        for (int i = id / 2; i < n / 2; i += step) sum += in[i];
    } else {
        for (int i = n - 1 - id / 2; i >= n / 2; i -= step) sum += in[i];
    }
    s[threadIdx.x] = sum;
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d > 0; d >>= 1) {
        if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
        __syncthreads();
    }
    if (threadIdx.x == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    cudaMemset(out, 0, sizeof(int));
    sum_both_ends<<<800, 256>>>(in, n, out);
}
