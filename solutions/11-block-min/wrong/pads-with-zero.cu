// The last tile is padded with 0, which beats every positive value.
// expect: wrong-result
#include "reducelab.h"

__global__ void least(const long long *in, size_t n, long long *out) {
    __shared__ long long s[128];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] = min(s[t], s[t + gap]);
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const long long *in, size_t n, long long *out, long long *scratch) {
    do {
        size_t blocks = n ? (n + 127) / 128 : 1;
        least<<<blocks, 128>>>(in, n, blocks == 1 ? out : scratch);
        in = scratch;
        scratch += blocks;
        n = blocks;
    } while (n > 1);
}
