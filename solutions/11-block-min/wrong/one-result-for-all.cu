// Every block stores its own minimum in the same place.
// expect: global-race two-blocks
#include "reducelab.h"

__global__ void least(const long long *in, size_t n, long long *out) {
    __shared__ long long s[128];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : LLONG_MAX;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] = min(s[t], s[t + gap]);
        __syncthreads();
    }
    if (t == 0) *out = s[0];
}

void reduce(const long long *in, size_t n, long long *out, long long *) {
    least<<<n / 128 + 1, 128>>>(in, n, out);
}
