// The minimum of 64-bit integers, with cub::BlockReduce. Its author says that it always returns 0.
// TODO: there are four faults. With no elements, the minimum is LLONG_MAX.
#include <climits>
#include <cmath>
#include <cub/block/block_reduce.cuh>

#include "reducelab.h"

constexpr unsigned BLOCK = 128;
constexpr unsigned ITEMS = 4;             // elements a thread
constexpr unsigned TILE = ITEMS * BLOCK;  // elements a block

// cub::Min is gone in CCCL 3, and cuda::minimum is missing from older toolkits. This suits both.
struct Min {
    template <class T>
    __device__ T operator()(T a, T b) const {
        return b < a ? b : a;
    }
};

__global__ void min_blocks(const long long *in, size_t n, long long *result) {
    using BlockReduce = cub::BlockReduce<int, BLOCK>;
    __shared__ BlockReduce::TempStorage storage;

    int items[ITEMS];
    for (unsigned item = 0; item < ITEMS; item++) {
        size_t i = (size_t)blockIdx.x * TILE + item * BLOCK + threadIdx.x;
        items[item] = in[i];
    }

    int least = BlockReduce(storage).Reduce(items, Min());
    if (threadIdx.x == 0) *result = least;
}

void reduce(const long long *in, size_t n, long long *out, long long *scratch) {
    unsigned blocks = std::ceil((float)n / BLOCK);
    min_blocks<<<blocks, BLOCK>>>(in, n, out);
}
