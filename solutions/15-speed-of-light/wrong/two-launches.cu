// Wide loads, but a second launch adds the sums.
// expect: technique one-launch
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    unsigned t = threadIdx.x;
    int v = 0;
    size_t first = (size_t)blockIdx.x * blockDim.x + t;
    for (size_t i = first; i < n / 4; i += gridDim.x * blockDim.x) {
        int4 q = reinterpret_cast<const int4 *>(in)[i];
        v += q.x + q.y + q.z + q.w;
    }
    if (first < n % 4) v += in[n - 1 - first];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
    if (t == 0) out[blockIdx.x] = v;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    add<<<48, 32>>>(in, n, scratch);
    add<<<1, 32>>>(scratch, 48, out);
}
