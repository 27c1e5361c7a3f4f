// A copy, then a launch a level adds neighbours in place at a doubling stride.
#include "reducelab.h"

__global__ void add_neighbours(int *data, size_t n, size_t stride) {
    size_t i = ((size_t)blockIdx.x * blockDim.x + threadIdx.x) * 2 * stride;
    if (i + stride < n) data[i] += data[i + stride];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    if (n == 0) {
        cudaMemset(out, 0, sizeof(int));
        return;
    }
    cudaMemcpyAsync(scratch, in, n * sizeof(int), cudaMemcpyDeviceToDevice);
    for (size_t stride = 1; stride < n; stride *= 2) {
        size_t pairs = (n + 2 * stride - 1) / (2 * stride);
        add_neighbours<<<(pairs + 511) / 512, 512>>>(scratch, n, stride);
    }
    cudaMemcpyAsync(out, scratch, sizeof(int), cudaMemcpyDeviceToDevice);
}
