#include <cooperative_groups.h>

#include "reducelab.h"
namespace cg = cooperative_groups;
__global__ void k(const int *in, size_t n, int *out) {
    __shared__ int w[8];
    auto grid = cg::this_grid();
    if (grid.thread_rank() == 0) *out = 0;
    int v = 0;
    for (size_t i = grid.thread_rank(); i < n / 4; i += grid.size()) {
        int4 a;
        asm volatile("ld.global.nc.L1::no_allocate.v4.s32 {%0,%1,%2,%3}, [%4];"
                     : "=r"(a.x), "=r"(a.y), "=r"(a.z), "=r"(a.w)
                     : "l"(in + 4 * i));
        v += a.x + a.y + a.z + a.w;
    }
    if (grid.thread_rank() == 0)
        for (size_t i = n & ~size_t{3}; i < n; i++) v += in[i];
    for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);
    if (threadIdx.x % 32 == 0) w[threadIdx.x / 32] = v;
    grid.sync();
    if (threadIdx.x == 0) {
        for (int i = 1; i < 8; i++) v += w[i];
        atomicAdd(out, v);
    }
}
void reduce(const int *in, size_t n, int *out, int *) {
    int sms, per;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per, k, 256, 0);
    void *args[] = {&in, &n, &out};
    cudaLaunchCooperativeKernel((void *)k, sms * per, 256, args);
}
