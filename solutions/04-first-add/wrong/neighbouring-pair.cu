// Each thread loads two neighbours, so each load uses half of what it fetches.
// expect: technique coalesced-loads
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[256];
    unsigned t = threadIdx.x;
    size_t i = 2 * ((size_t)blockIdx.x * blockDim.x + t);
    s[t] = (i < n ? in[i] : 0) + (i + 1 < n ? in[i + 1] : 0);
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<n / 512 + 1, 256>>>(in, n, out);
}
