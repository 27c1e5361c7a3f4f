// One launch of wide loads, but its two blocks leave nearly all of the GPU idle.
// expect: technique speed-limit
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    int v = 0;
    size_t first = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (size_t i = first; i < n / 4; i += gridDim.x * blockDim.x) {
        int4 q = reinterpret_cast<const int4 *>(in)[i];
        v += q.x + q.y + q.z + q.w;
    }
    if (first < n % 4) v += in[n - 1 - first];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (threadIdx.x == 0) atomicAdd(out, v);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    add<<<2, 32>>>(in, n, out);
}
