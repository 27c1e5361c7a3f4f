// The fold, and then a small second kernel adds the blocks' sums in a loop.
#include "reducelab.h"
constexpr unsigned BLOCK = 256;
__global__ void sum_blocks(const int *in, size_t n, int *sums) {
    __shared__ int partial[BLOCK];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * BLOCK + t;
    partial[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned s = BLOCK / 2; s; s /= 2) {
        if (t < s) partial[t] += partial[t + s];
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = partial[0];
}
__global__ void finish(const int *sums, unsigned count, int *out) {
    int total = 0;
    for (unsigned i = 0; i < count; i++) total += sums[i];
    *out = total;
}
void reduce(const int *in, size_t n, int *out, int *scratch) {
    unsigned blocks = (n + BLOCK - 1) / BLOCK;
    if (blocks) sum_blocks<<<blocks, BLOCK>>>(in, n, scratch);
    finish<<<1, 1>>>(scratch, blocks, out);
}
