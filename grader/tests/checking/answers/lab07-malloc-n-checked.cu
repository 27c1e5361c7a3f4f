#include <algorithm>
#include <cstdlib>

#include "reducelab.h"
#define CHECK(call)                                         \
    do {                                                    \
        cudaError_t e = (call);                             \
        if (e != cudaSuccess) {                             \
            fprintf(stderr, "%s\n", cudaGetErrorString(e)); \
            exit(1);                                        \
        }                                                   \
    } while (0)
__global__ void k(const int *in, size_t n, int *sums) {
    __shared__ int p[256];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * 256 + t;
    int v = 0;
    for (; i < n; i += (size_t)gridDim.x * 256) v += in[i];
    p[t] = v;
    __syncthreads();
    for (unsigned s = 128; s; s /= 2) {
        if (t < s) p[t] += p[t + s];
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = p[0];
}
void reduce(const int *in, size_t n, int *out, int *) {
    int *tmp;
    CHECK(cudaMalloc(&tmp, (n + 256) * sizeof(int)));  // more than enough
    CHECK(cudaMemset(tmp, 0, (n + 256) * sizeof(int)));
    int *to = tmp;
    while (n > 256) {
        unsigned blocks = std::min<size_t>((n + 255) / 256, 128);
        k<<<blocks, 256>>>(in, n, to);
        CHECK(cudaGetLastError());
        in = to;
        n = blocks;
        to += blocks;
    }
    k<<<1, 256>>>(in, n, out);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaFree(tmp));
}
