// BlockReduce is told how much of the last tile is valid. One atomicMin a block.
#include <cub/block/block_reduce.cuh>

#include "reducelab.h"

struct Min {
    __device__ long long operator()(long long a, long long b) const {
        return min(a, b);
    }
};

__global__ void least(const long long *in, size_t n, long long *out) {
    using BlockReduce = cub::BlockReduce<long long, 256, cub::BLOCK_REDUCE_RAKING>;
    __shared__ BlockReduce::TempStorage storage;
    size_t start = (size_t)blockIdx.x * 256, i = start + threadIdx.x;
    int valid = min(n - start, size_t{256});
    long long v = BlockReduce(storage).Reduce(i < n ? in[i] : 0, Min(), valid);
    if (threadIdx.x == 0) atomicMin(out, v);
}

void reduce(const long long *in, size_t n, long long *out, long long *) {
    const long long identity = LLONG_MAX;
    cudaMemcpy(out, &identity, sizeof identity, cudaMemcpyHostToDevice);
    if (n > 0) least<<<(n + 255) / 256, 256>>>(in, n, out);
}
