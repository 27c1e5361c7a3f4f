// "It is right for any n and any grid", "a plain constant will do".
#include "reducelab.h"
constexpr unsigned BLOCK = 1024, GRID = 65535;
__global__ void sum_blocks(const int *in, size_t n, int *sums) {
    __shared__ int p[BLOCK];
    unsigned t = threadIdx.x;
    int v = 0;
    for (size_t i = (size_t)blockIdx.x * BLOCK + t; i < n; i += (size_t)gridDim.x * BLOCK)
        v += in[i];
    p[t] = v;
    __syncthreads();
    for (unsigned s = BLOCK / 2; s; s /= 2) {
        if (t < s) p[t] += p[t + s];
        __syncthreads();
    }
    if (t == 0) atomicAdd(sums, p[0]);
}
void reduce(const int *in, size_t n, int *out, int *scratch) {
    cudaMemset(out, 0, sizeof *out);
    sum_blocks<<<GRID, BLOCK>>>(in, n, out);
}
