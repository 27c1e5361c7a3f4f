// cub::WarpReduce after a grid-stride loop unrolled by sixteen, one block an SM.
#include <cub/warp/warp_reduce.cuh>

#include "reducelab.h"

__global__ void __launch_bounds__(512) sum_all(const int *__restrict__ in, int n, int *out) {
    using Reduce = cub::WarpReduce<int>;
    __shared__ Reduce::TempStorage temp[16];
    int sum = 0;
#pragma unroll 16
    for (int i = blockIdx.x * 512 + threadIdx.x; i < n; i += gridDim.x * 512) sum += in[i];
    sum = Reduce(temp[threadIdx.x / 32]).Sum(sum);
    if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    cudaMemset(out, 0, sizeof(int));
    sum_all<<<sms, 512>>>(in, n, out);
}
