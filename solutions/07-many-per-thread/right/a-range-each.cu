// Each block owns one range of the input. The occupancy query sizes the grid.
#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    extern __shared__ int s[];
    unsigned t = threadIdx.x;
    size_t range = (n / gridDim.x / 128 + 1) * 128, start = blockIdx.x * range;
    int v = 0;
    for (size_t i = start + t; i < n && i < start + range; i += 128) v += in[i];
    s[t] = v;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 32; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t < 32) {
        for (unsigned gap = 32; gap > 0; gap /= 2) {
            if (t < gap) s[t] += s[t + gap];
            __syncwarp();
        }
    }
    if (t == 0) atomicAdd(out, s[0]);
}

void reduce(const int *in, size_t n, int *out, int *) {
    cudaMemset(out, 0, sizeof(int));
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    int blocks;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 128, 128 * sizeof(int));
    add<<<blocks * device.multiProcessorCount, 128, 128 * sizeof(int)>>>(in, n, out);
}
