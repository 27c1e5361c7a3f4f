// Wrong: a byte offset in an int overflows from n > 2^29.
#include <algorithm>

#include "reducelab.h"
__global__ void k(const int *in, size_t n, int *sums) {
    __shared__ int p[256];
    unsigned t = threadIdx.x;
    int v = 0;
    for (size_t i = (size_t)blockIdx.x * 256 + t; i < n; i += (size_t)gridDim.x * 256) {
        int offset = i * sizeof(int);
        v += *(const int *)((const char *)in + offset);
    }
    p[t] = v;
    __syncthreads();
    for (unsigned s = 128; s; s /= 2) {
        if (t < s) p[t] += p[t + s];
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = p[0];
}
void reduce(const int *in, size_t n, int *out, int *scratch) {
    unsigned blocks = std::clamp<size_t>((n + 255) / 256, 1, 64);
    k<<<blocks, 256>>>(in, n, scratch);
    k<<<1, 256>>>(scratch, blocks, out);
}
