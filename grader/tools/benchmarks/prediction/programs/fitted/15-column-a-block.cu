// The input as a matrix of 1024 columns; each block walks down one column.
#include "reducelab.h"

constexpr int COLUMNS = 1024;

__global__ void sum_column(const int *in, size_t n, int *out) {
    __shared__ int s[128];
    int sum = 0;
    for (size_t row = threadIdx.x; row * COLUMNS + blockIdx.x < n; row += blockDim.x)
        sum += in[row * COLUMNS + blockIdx.x];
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
    sum_column<<<COLUMNS, 128>>>(in, n, out);
}
