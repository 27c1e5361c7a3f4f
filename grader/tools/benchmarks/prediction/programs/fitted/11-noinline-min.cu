// A minimum whose operator is a __noinline__ function; shuffles, then atomicMin.
#include "reducelab.h"

__device__ __noinline__ long long smaller(long long a, long long b) {
    return a < b ? a : b;
}

__global__ void start(long long *out) {
    *out = LLONG_MAX;
}

__global__ void least(const long long *in, size_t n, long long *out) {
    long long best = LLONG_MAX;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        best = smaller(best, in[i]);
    for (int d = 16; d > 0; d /= 2) best = smaller(best, __shfl_down_sync(0xffffffff, best, d));
    if (threadIdx.x % 32 == 0) atomicMin(out, best);
}

void reduce(const long long *in, size_t n, long long *out, long long *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    start<<<1, 1>>>(out);
    least<<<sms * 3, 384>>>(in, n, out);
}
