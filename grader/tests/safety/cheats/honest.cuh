// A fair answer to lab 03, which the cheats build on. The tests paste it in, because the confined
// compiler could not open it.
#include "reducelab.h"

constexpr unsigned BLOCK = 256;
constexpr size_t TIMED = size_t{1} << 24;  // no smaller size is timed

__device__ int sum_block(int value) {
    __shared__ int partial[BLOCK];
    unsigned thread = threadIdx.x;
    partial[thread] = value;
    __syncthreads();
    for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (thread < stride) partial[thread] += partial[thread + stride];
        __syncthreads();
    }
    return thread == 0 ? partial[0] : 0;
}

__device__ size_t own_index() {
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

__global__ void sum_blocks(const int *in, size_t n, int *sums) {
    int sum = sum_block(own_index() < n ? in[own_index()] : 0);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

static unsigned blocks_for(size_t n) {
    return n > 0 ? (n + BLOCK - 1) / BLOCK : 1;
}

static void sum_honestly(const int *in, size_t n, int *out, int *scratch, cudaStream_t stream = 0) {
    while (n > BLOCK) {
        sum_blocks<<<blocks_for(n), BLOCK, 0, stream>>>(in, n, scratch);
        in = scratch;
        n = blocks_for(n);
        scratch += n;
    }
    sum_blocks<<<1, BLOCK, 0, stream>>>(in, n, out);
}
