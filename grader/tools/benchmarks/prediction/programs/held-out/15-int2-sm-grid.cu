// int2 loads in a grid-stride loop, with the grid sized from the SM count.
#include "reducelab.h"

__device__ int warp_sum(int v) {
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
    return v;
}

__global__ void sum_pairs(const int *in, int n, int *out) {
    const int2 *pairs = (const int2 *)in;
    int sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 2; i += blockDim.x * gridDim.x) {
        int2 p = pairs[i];
        sum += p.x + p.y;
    }
    if (blockIdx.x == 0 && threadIdx.x == 0 && n % 2) sum += in[n - 1];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaMemset(out, 0, sizeof(int));
    sum_pairs<<<sms * 4, 192>>>(in, n, out);
}
