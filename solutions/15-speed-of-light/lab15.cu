// One launch that reads at the speed of the memory's pins, and ends in one atomic a block.
#include <algorithm>

#include "reducelab.h"

constexpr unsigned WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffff;
constexpr unsigned BLOCK = 512;           // threads a block
constexpr unsigned LOADS = 4;             // 16-byte loads that a thread has in flight
constexpr unsigned TILE = LOADS * BLOCK;  // int4s a block takes at a time
constexpr unsigned TILES_PER_BLOCK = 4;   // on a long input

// The high half is the sum so far, and the low half counts the blocks that have added to it.
// One atomic updates both, so there is nothing for a fence to order.
using Tally = unsigned long long;
__device__ Tally running_tally = 0;  // zero again at the end of every launch

// Adds this thread's share of the input. The blocks take tiles in turn.
__device__ int sum_share(const int *in, unsigned n) {
    const int4 *quads = reinterpret_cast<const int4 *>(in);
    unsigned quad_count = n / 4;
    int sum = 0;
    // Unrolling this loop too would only lengthen the code, which a short run must first fetch.
#pragma unroll 1
    for (unsigned start = blockIdx.x * TILE + threadIdx.x; start < quad_count;
         start += gridDim.x * TILE) {
        // Every load is issued before any is used, so they all wait for memory together.
        int4 loaded[LOADS];
#pragma unroll
        for (unsigned load = 0; load < LOADS; load++) {
            unsigned i = start + load * BLOCK;
            loaded[load] = i < quad_count ? __ldg(&quads[i]) : int4{};
        }
#pragma unroll
        for (int4 quad : loaded) sum += quad.x + quad.y + quad.z + quad.w;
    }
    if (blockIdx.x == 0 && threadIdx.x < n % 4) sum += in[4 * quad_count + threadIdx.x];
    return sum;
}

// Lane 0 gets the warp's sum.
__device__ int sum_warp(int value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(ALL_LANES, value);
#else
    for (unsigned offset = WARP / 2; offset > 0; offset /= 2) {
        value += __shfl_down_sync(ALL_LANES, value, offset);
    }
    return value;
#endif
}

// Thread 0 gets the block's sum.
__device__ int sum_block(int value) {
    __shared__ int warp_sums[BLOCK / WARP];
    unsigned lane = threadIdx.x % WARP;
    unsigned warp = threadIdx.x / WARP;

    value = sum_warp(value);
    if (lane == 0) warp_sums[warp] = value;
    __syncthreads();  // the first warp reads what the others wrote
    if (warp == 0) value = sum_warp(lane < BLOCK / WARP ? warp_sums[lane] : 0);
    return value;
}

// Adds a block's sum to the tally. The block that arrives last has the total in its hand.
__device__ void hand_in(int sum, Tally *tally, int *out) {
    Tally before = atomicAdd(tally, Tally(unsigned(sum)) << 32 | 1);
    if (unsigned(before) != gridDim.x - 1) return;
    *out = int(before >> 32) + sum;
    *tally = 0;  // for the next call; no other block will touch it again
}

__global__ void __launch_bounds__(BLOCK)
    sum_all(const int *in, unsigned n, Tally *tally, int *out) {
    // Brings the tally into L2 while the input streams, so the first atomic need not wait for it.
    if (blockIdx.x == 1 && threadIdx.x == 0) asm volatile("prefetch.global.L2 [%0];" ::"l"(tally));

    int sum = sum_block(sum_share(in, n));
    if (threadIdx.x != 0) return;
    if (gridDim.x == 1) {
        *out = sum;
    } else {
        hand_in(sum, tally, out);
    }
}

// Enough blocks to fill the GPU. A long input gets more, so that a multiprocessor that finishes
// early is handed another block instead of waiting for the slowest.
static unsigned count_blocks(unsigned n) {
    int device, multiprocessors, blocks_each;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, sum_all, BLOCK, 0);
    unsigned resident = multiprocessors * blocks_each;
    unsigned tiles = std::max((n / 4 + TILE - 1) / TILE, 1U);
    return std::clamp(resident, std::max(tiles / TILES_PER_BLOCK, 1U), tiles);
}

void reduce(const int *in, size_t n, int *out, int * /*scratch*/) {
    // A kernel that names the variable must first fetch its address, and that misses the cache.
    void *tally;
    cudaGetSymbolAddress(&tally, running_tally);
    // n is at most 2^30, and 32-bit indices take fewer instructions.
    sum_all<<<count_blocks(n), BLOCK>>>(in, n, static_cast<Tally *>(tally), out);
}
