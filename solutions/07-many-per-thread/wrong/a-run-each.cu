// Each thread adds its own run of neighbours, so a warp's loads are far apart.
// expect: technique coalesced-loads
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[256];
    unsigned t = threadIdx.x;
    size_t run = n / (16 * 256) + 1, start = (blockIdx.x * 256 + t) * run;
    int v = 0;
    for (size_t i = start; i < n && i < start + run; i++) v += in[i];
    s[t] = v;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<16, 256>>>(in, n, out);
}
