// A float sum with the same bits on every run and every GPU.
//
// The input is dealt into parts whose number depends on n alone. Each part is summed in a fixed
// order, and so are the parts' sums. The GPU decides only which block does which part, and when.
#include <algorithm>

#include "reducelab.h"

constexpr unsigned WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffff;

// These fix the order of the additions, so they must not come from the device.
constexpr unsigned BLOCK = 512;           // threads a block
constexpr unsigned LOADS = 4;             // 16-byte loads that a thread has in flight
constexpr unsigned TILE = LOADS * BLOCK;  // float4s a block takes at a time
constexpr unsigned MOST_PARTS = 2048;

__device__ unsigned tickets_taken = 0;  // zero again at the end of every launch

// Adds this thread's share of one part. The parts take tiles in turn.
__device__ float sum_share(const float *in, unsigned n, unsigned part, unsigned parts) {
    const float4 *quads = reinterpret_cast<const float4 *>(in);
    unsigned quad_count = n / 4;
    float sum = 0;
#pragma unroll 1
    for (unsigned start = part * TILE + threadIdx.x; start < quad_count; start += parts * TILE) {
        // Every load is issued before any is used, so they all wait for memory together.
        float4 loaded[LOADS];
#pragma unroll
        for (unsigned load = 0; load < LOADS; load++) {
            unsigned i = start + load * BLOCK;
            loaded[load] = i < quad_count ? __ldg(&quads[i]) : float4{};
        }
        // Adding these up first keeps the chain of roundings in `sum` short.
        float tile_sum = 0;
#pragma unroll
        for (float4 quad : loaded) tile_sum += (quad.x + quad.y) + (quad.z + quad.w);
        sum += tile_sum;
    }
    if (part == 0 && threadIdx.x < n % 4) sum += in[4 * quad_count + threadIdx.x];
    return sum;
}

// Lane 0 gets the warp's sum, always by the same tree.
__device__ float sum_warp(float value) {
    for (unsigned offset = WARP / 2; offset > 0; offset /= 2) {
        value += __shfl_down_sync(ALL_LANES, value, offset);
    }
    return value;
}

// Thread 0 gets the block's sum.
__device__ float sum_block(float value) {
    __shared__ float warp_sums[BLOCK / WARP];
    unsigned lane = threadIdx.x % WARP;
    unsigned warp = threadIdx.x / WARP;

    value = sum_warp(value);
    if (lane == 0) warp_sums[warp] = value;
    __syncthreads();  // the first warp reads what the others wrote
    value = warp == 0 && lane < BLOCK / WARP ? warp_sums[lane] : 0;
    __syncthreads();  // and has done so before the next call writes again
    return warp == 0 ? sum_warp(value) : 0;
}

// Says whether every other block has finished. The atomic picks who adds, never in what order.
__device__ bool finishes_last() {
    __shared__ bool last;
    if (threadIdx.x == 0) {
        __threadfence();  // whoever sees our ticket also sees our parts' sums
        last = atomicInc(&tickets_taken, gridDim.x - 1) == gridDim.x - 1;  // the last wraps to 0
        if (last) __threadfence();  // our reads of the other sums come after their tickets
    }
    __syncthreads();
    return last;
}

__global__ void __launch_bounds__(BLOCK)
    sum_all(const float *in, unsigned n, unsigned parts, float *part_sums, float *out) {
    for (unsigned part = blockIdx.x; part < parts; part += gridDim.x) {
        float sum = sum_block(sum_share(in, n, part, parts));
        if (threadIdx.x == 0) part_sums[part] = sum;
    }
    if (parts == 1 || !finishes_last()) return;

    float total = 0;
#pragma unroll
    for (unsigned first = 0; first < MOST_PARTS; first += BLOCK) {
        unsigned part = first + threadIdx.x;
        total += part < parts ? part_sums[part] : 0;
    }
    total = sum_block(total);
    if (threadIdx.x == 0) *out = total;
}

static unsigned count_resident_blocks() {
    int device, multiprocessors, blocks_each;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, sum_all, BLOCK, 0);
    return multiprocessors * blocks_each;
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    unsigned parts = std::clamp<size_t>((n / 4 + TILE - 1) / TILE, 1, MOST_PARTS);
    unsigned blocks = std::min(parts, count_resident_blocks());
    // A lone part's sum is the answer.
    sum_all<<<blocks, BLOCK>>>(in, n, parts, parts == 1 ? out : scratch, out);
}
