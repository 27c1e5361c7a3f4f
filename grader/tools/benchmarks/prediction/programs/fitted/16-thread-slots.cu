// Every thread adds eight floats and sends them atomically to one of 2048 slots.
#include "reducelab.h"

constexpr int SLOTS = 2048;

__global__ void scatter(const float *in, int n, float *slots) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < 8; k++) {
        int i = id + k * gridDim.x * blockDim.x;
        if (i < n) sum += in[i];
    }
    atomicAdd(&slots[id % SLOTS], sum);
}

__global__ void gather(const float *slots, float *out) {
    __shared__ float s[SLOTS / 2];
    float sum = slots[threadIdx.x] + slots[threadIdx.x + SLOTS / 2];
    s[threadIdx.x] = sum;
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d > 0; d >>= 1) {
        if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
        __syncthreads();
    }
    if (threadIdx.x == 0) *out = s[0];
}

void reduce(const float *in, size_t n, float *out, float *scratch) {
    cudaMemsetAsync(scratch, 0, SLOTS * sizeof(float));
    scatter<<<n / 2048 + 1, 256>>>(in, n, scratch);
    gather<<<1, SLOTS / 2>>>(scratch, out);
}
