// A recursive template, with one atomic for each block of 128.
#include "reducelab.h"

template <unsigned GAP>
__device__ void fold(int *s, unsigned t) {
    if (t < GAP) s[t] += s[t + GAP];
    if (GAP > 32) {
        __syncthreads();
    } else {
        __syncwarp();
    }
    if constexpr (GAP > 1) fold<GAP / 2>(s, t);
}

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[128];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * 2 * blockDim.x + t;
    s[t] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
    __syncthreads();
    fold<64>(s, t);
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 256 + 1, 128>>>(in, n, out);
}
