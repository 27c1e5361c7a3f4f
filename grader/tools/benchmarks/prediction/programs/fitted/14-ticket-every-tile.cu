// A block for every 2048 elements, each with a fence and a ticket; the last finishes.
#include "reducelab.h"

__device__ unsigned tickets;

__device__ int tree(int sum) {
    __shared__ int s[512];
    s[threadIdx.x] = sum;
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d > 0; d >>= 1) {
        if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
        __syncthreads();
    }
    return threadIdx.x == 0 ? s[0] : 0;
}

__global__ void sum_all(const int *in, int n, int *parts, int *out) {
    __shared__ bool last;
    int sum = 0;
    for (int k = 0; k < 4; k++) {
        int i = blockIdx.x * 2048 + k * 512 + threadIdx.x;
        if (i < n) sum += in[i];
    }
    sum = tree(sum);
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = sum;
        __threadfence();
        last = atomicAdd(&tickets, 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (last) {
        __threadfence();
        sum = 0;
        for (unsigned i = threadIdx.x; i < gridDim.x; i += 512) sum += parts[i];
        sum = tree(sum);
        if (threadIdx.x == 0) {
            *out = sum;
            tickets = 0;
        }
    }
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    sum_all<<<n / 2048 + 1, 512>>>(in, n, scratch, out);
}
