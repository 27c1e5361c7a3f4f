// A grid-stride loop, shuffles and one atomicMin a warp, after a kernel sets the identity.
#include "reducelab.h"

__global__ void start(long long *out) {
    *out = LLONG_MAX;
}

__global__ void least(const long long *in, size_t n, long long *out) {
    unsigned t = threadIdx.x;
    long long v = LLONG_MAX;
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + t; i < n; i += step) v = min(v, in[i]);
    for (int gap = 16; gap > 0; gap /= 2) v = min(v, __shfl_xor_sync(~0u, v, gap));
    if (t % 32 == 0) atomicMin(out, v);
}

void reduce(const long long *in, size_t n, long long *out, long long *) {
    start<<<1, 1>>>(out);
    least<<<32, 64>>>(in, n, out);
}
