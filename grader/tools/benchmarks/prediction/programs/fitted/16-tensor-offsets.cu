// A general tensor sum: each index is split into three coordinates by int division.
#include "reducelab.h"

struct Layout {
    int size[3], stride[3];
};

__global__ void sum_tensor(const float *in, int n, Layout layout, float *out) {
    __shared__ float s[256];
    float sum = 0;
    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
        int rest = i, offset = 0;
        for (int d = 0; d < 3; d++) {
            offset += rest % layout.size[d] * layout.stride[d];
            rest /= layout.size[d];
        }
        sum += in[offset];
    }
    s[threadIdx.x] = sum;
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d > 0; d >>= 1) {
        if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    Layout layout = {{56, 56, 1 << 20}, {1, 56, 56 * 56}};
    sum_tensor<<<1536, 256>>>(in, n, layout, scratch);
    sum_tensor<<<1, 256>>>(scratch, 1536, layout, out);
}
