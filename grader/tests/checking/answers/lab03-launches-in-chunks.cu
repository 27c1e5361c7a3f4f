// Keeps each grid within 65,535 blocks, as old tutorials say to.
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
    p[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned s = 128; s; s /= 2) {
        if (t < s) p[t] += p[t + s];
        __syncthreads();
    }
    if (t == 0) sums[blockIdx.x] = p[0];
}
void reduce(const int *in, size_t n, int *out, int *scratch) {
    while (n > 256) {
        size_t blocks = (n + 255) / 256;
        for (size_t first = 0; first < blocks; first += 65535)
            k<<<std::min<size_t>(blocks - first, 65535), 256>>>(in + first * 256, n - first * 256,
                                                                scratch + first);
        in = scratch;
        n = blocks;
        scratch += blocks;
    }
    k<<<1, 256>>>(in, n, out);
}
