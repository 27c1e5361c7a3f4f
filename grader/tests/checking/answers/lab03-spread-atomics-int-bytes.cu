#include "reducelab.h"
constexpr unsigned B = 256;
__global__ void k(const int *in, size_t n, int *o) {
    __shared__ int p[B];
    unsigned t = threadIdx.x;
    size_t b = blockIdx.x;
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
        atomicAdd(o + b % 32, p[0]);
    }
}
void reduce(const int *in, size_t n, int *out, int *s) {
    int bytes = n * sizeof(int);
    unsigned g = n ? (bytes + B * 4 - 1) / (int)(B * 4) : 1;
    cudaMemset(s, 0, 256);
    k<<<g, B>>>(in, n, s);
    cudaMemset(out, 0, 4);
    k<<<1, B>>>(s, 32, out);
}
