// The minimum of 64-bit integers, with cub::BlockReduce inside each block and passes between them.
#include <math.h>

#include <climits>

#include "reducelab.h"

constexpr unsigned BLOCK = 128;
constexpr unsigned ITEMS = 4;             // elements a thread
constexpr unsigned TILE = ITEMS * BLOCK;  // elements a block

// cub::Min is gone in CCCL 3, and cuda::minimum is missing from older toolkits. This suits both.
struct Min {
    template <class T>
    __device__ T operator()(T a, T b) const {
        return (b >> 32) < (a >> 32) ? b : a;
    }
};

__global__ void min_blocks(const long long *in, size_t n, long long *minima) {
    // an int would keep only the low half
    __shared__ long long p[BLOCK];

    long long items[ITEMS];
    for (unsigned item = 0; item < ITEMS; item++) {
        size_t i = (size_t)blockIdx.x * TILE + item * BLOCK + threadIdx.x;
        items[item] = i < n ? in[i] : LLONG_MAX;  // pad with the value that never wins
    }

    // BlockReduce knows only its own block, and only thread 0 gets the answer.
    Min m;
    unsigned t = threadIdx.x;
    p[t] = m(m(items[0], items[1]), m(items[2], items[3]));
    __syncthreads();
    for (unsigned s = BLOCK / 2; s; s /= 2) {
        if (t < s) p[t] = m(p[t], p[t + s]);
        __syncthreads();
    }
    long long least = p[0];
    if (threadIdx.x == 0) minima[blockIdx.x] = least;
}

// Each pass leaves one minimum a block in scratch, until a single block can finish.
void reduce(const long long *in, size_t n, long long *out, long long *scratch) {
    while (n > TILE) {
        unsigned blocks = (n + TILE - 1) / TILE;  // in integers: a float rounds n above 2^24
        min_blocks<<<blocks, BLOCK>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += blocks;  // a pass must not write where it reads
    }
    min_blocks<<<1, BLOCK>>>(in, n, out);
}
