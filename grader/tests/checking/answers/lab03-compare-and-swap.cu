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
        int v = 0, g;
        do {
            g = v;
            v = atomicCAS(o, g, g + p[0]);
        } while (v != g);
    }
}
void reduce(const int *in, size_t n, int *out, int *s) {
    cudaMemset(out, 0, 4);
    k<<<n ? (n + B - 1) / B : 1, B>>>(in, n, out);
}
