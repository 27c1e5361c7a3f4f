// As on a CPU: each of a fixed number of threads sums its own contiguous chunk.
#include "reducelab.h"

__global__ void worker(const int *data, int n, int *total) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    int workers = gridDim.x * blockDim.x;
    int chunk = (n + workers - 1) / workers;
    int stop = min(n, (id + 1) * chunk);
    int sum = 0;
    for (int i = id * chunk; i < stop; i++) sum += data[i];
    atomicAdd(total, sum);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    cudaMemset(out, 0, sizeof(int));
    worker<<<128, 256>>>(in, n, out);
}
