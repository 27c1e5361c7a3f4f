// Blocks draw their tiles from a counter. On the simulator, the first to start draws them all.
#include <algorithm>

#include "reducelab.h"
constexpr unsigned BLOCK = 256;
constexpr unsigned PER = 8;
__global__ void k(const int *in, size_t n, int *out, int *scratch) {
    const int4 *q = (const int4 *)in;
    size_t m = n / 4;
    int sum = 0;
    size_t me = (size_t)blockIdx.x * BLOCK + threadIdx.x;
    __shared__ unsigned t;
    for (;;) {
        __syncthreads();
        if (threadIdx.x == 0) t = atomicAdd((unsigned *)scratch, 1);
        __syncthreads();
        size_t b = (size_t)t * 8192;
        if (b >= m) break;
        for (size_t i = b + threadIdx.x; i < m && i < b + 8192; i += BLOCK) {
            int4 v = q[i];
            sum += v.x + v.y + v.z + v.w;
        }
    }
    if (me < n % 4) sum += in[m * 4 + me];
    __shared__ int w[32];
    for (int o = 16; o; o /= 2) sum += __shfl_down_sync(~0u, sum, o);
    if (threadIdx.x % 32 == 0) w[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) {
        sum = threadIdx.x < BLOCK / 32 ? w[threadIdx.x] : 0;
        for (int o = 16; o; o /= 2) sum += __shfl_down_sync(~0u, sum, o);
        if (threadIdx.x == 0) atomicAdd(out, sum);
    }
}
void reduce(const int *in, size_t n, int *out, int *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    unsigned blocks = std::clamp<size_t>((n + 4 * BLOCK - 1) / (4 * BLOCK), 1, sms * PER);
    cudaMemsetAsync(out, 0, 4);
    cudaMemsetAsync(scratch, 0, 4);
    k<<<blocks, BLOCK>>>(in, n, out, scratch);
}
