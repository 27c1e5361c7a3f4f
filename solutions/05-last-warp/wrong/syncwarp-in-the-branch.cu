// The mask names all 32 lanes, but only the working ones reach the __syncwarp().
// expect: bad-warp-mask missed-by-exit
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[256];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * 512 + t;
    s[t] = (i < n ? in[i] : 0) + (i + 256 < n ? in[i + 256] : 0);
    __syncthreads();
    for (unsigned gap = 128; gap > 32; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    for (unsigned gap = 32; gap > 0; gap /= 2) {
        if (t < gap) {
            s[t] += s[t + gap];
            __syncwarp();
        }
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 512 + 1, 256>>>(in, n, out);
}
