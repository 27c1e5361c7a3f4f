#include "reducelab.h"
constexpr unsigned B = 1024;
#include <math.h>

__global__ void k(const int *in, size_t n, int *o) {
    __shared__ int p[B];
    unsigned t = threadIdx.x;
    size_t b = (blockIdx.x & 1) ? gridDim.x - 1 - blockIdx.x / 2 : blockIdx.x / 2;
    size_t i = b * B + t;
    p[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned c = B; c > 1;) {
        unsigned h = (c + 1) / 2;
        if (t + h < c) p[t] += p[t + h];
        __syncthreads();
        c = h;
    }
    if (t == 0) {
        o[b] = p[0];
    }
}
void reduce(const int *in, size_t n, int *out, int *s) {
    while (n > B) {
        unsigned g = ceilf((float)n / B);
        k<<<g, B>>>(in, n, s);
        in = s;
        n = g;
        s += g;
    }
    k<<<1, B>>>(in, n, out);
}
