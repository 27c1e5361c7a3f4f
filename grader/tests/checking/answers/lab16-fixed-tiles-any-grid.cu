// The grid suits the GPU, but each tile of 4096 has a slot of its own, whichever block sums it.
#include <algorithm>

#include "reducelab.h"
constexpr size_t TILE = 4096;
__global__ void k(const float *in, size_t n, size_t tiles, float *sums) {
    __shared__ float w[8];
    for (size_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        float v = 0;
        for (size_t i = tile * TILE + threadIdx.x; i < min(n, (tile + 1) * TILE); i += 256)
            v += in[i];
        for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
        if (threadIdx.x % 32 == 0) w[threadIdx.x / 32] = v;
        __syncthreads();
        if (threadIdx.x == 0) {
            for (int i = 1; i < 8; i++) v += w[i];
            sums[tile] = v;
        }
        __syncthreads();
    }
}
void reduce(const float *in, size_t n, float *out, float *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    for (;;) {
        size_t tiles = std::max<size_t>((n + TILE - 1) / TILE, 1);
        k<<<std::min<size_t>(tiles, sms * 8), 256>>>(in, n, tiles, tiles == 1 ? out : scratch);
        if (tiles == 1) break;
        in = scratch;
        scratch += tiles;
        n = tiles;
    }
}
