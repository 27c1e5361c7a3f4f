// Spreads the blocks over a 2D grid, as old tutorials say to.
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
    size_t b = (size_t)blockIdx.y * gridDim.x + blockIdx.x, i = b * 256 + t;
    p[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned s = 128; s; s /= 2) {
        if (t < s) p[t] += p[t + s];
        __syncthreads();
    }
    if (t == 0) sums[b] = p[0];
}
void reduce(const int *in, size_t n, int *out, int *scratch) {
    while (n > 256) {
        size_t blocks = (n + 255) / 256;
        dim3 grid(std::min<size_t>(blocks, 128), (blocks + 127) / 128);
        k<<<grid, 256>>>(in, n, scratch);
        in = scratch;
        n = blocks;
        scratch += grid.x * grid.y;
    }
    k<<<1, 256>>>(in, n, out);
}
