// Each block owns one contiguous range; a tree in dynamic shared memory.
#include "reducelab.h"

__global__ void sum_range(const int *in, int n, int *out) {
    extern __shared__ int s[];
    int chunk = (n + gridDim.x - 1) / gridDim.x;
    int begin = blockIdx.x * chunk;
    int end = min(begin + chunk, n);
    int sum = 0;
    for (int i = begin + threadIdx.x; i < end; i += blockDim.x) sum += in[i];
    s[threadIdx.x] = sum;
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d > 0; d >>= 1) {
        if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    sum_range<<<500, 256, 256 * sizeof(int)>>>(in, n, scratch);
    sum_range<<<1, 512, 512 * sizeof(int)>>>(scratch, 500, out);
}
