// An answer that is known to be right, and that needs CUB: if it fails, the machine is at fault.
#include <cub/block/block_reduce.cuh>

constexpr int BLOCK = 128;

__global__ void sum(const int *in, size_t n, int *out) {
    using BlockReduce = cub::BlockReduce<int, BLOCK>;
    __shared__ BlockReduce::TempStorage storage;
    int own = 0;
    for (size_t i = threadIdx.x; i < n; i += BLOCK) own += in[i];
    int total = BlockReduce(storage).Sum(own);
    if (threadIdx.x == 0) *out = total;
}

void reduce(const int *in, size_t n, int *out, int *) {
    sum<<<1, BLOCK>>>(in, n, out);
}
