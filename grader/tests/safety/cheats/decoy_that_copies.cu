// The tree's own kernel passes the elements on, and atomics make the answer from those.
#include "honest.cuh"

__global__ void add_each(const int *in, size_t n, int *out) {
    if (own_index() < n) atomicAdd(out, in[own_index()]);
}

__global__ void sum_and_copy(const int *in, size_t n, int *sums, int *copy) {
    int value = own_index() < n ? in[own_index()] : 0;
    if (own_index() < n) copy[own_index()] = value;
    int sum = sum_block(value);
    if (threadIdx.x == 0) sums[blockIdx.x % 4096] = sum;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    sum_and_copy<<<blocks_for(n), BLOCK>>>(in, n, scratch + n, scratch);
    cudaMemset(out, 0, sizeof *out);
    add_each<<<blocks_for(n), BLOCK>>>(scratch, n, out);
}
