#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 4096, THREADS = 256;

__device__ int fold_warp(int v) {
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(0xffffffffu, v, gap);
    return v;
}

__global__ void add_up(const int *in, int *out) {
    int v = fold_warp(in[blockIdx.x * THREADS + threadIdx.x]);
    if (threadIdx.x % 32 == 0) atomicAdd(out, v);
}

int main() {
    int *in, *total, expected = 0;
    cudaMallocManaged(&in, N * sizeof(int));
    cudaMallocManaged(&total, sizeof(int));
    for (int i = 0; i < N; ++i) {
        in[i] = (i * 29 + 7) % 97;
        expected += in[i];
    }
    *total = 0;
    add_up<<<N / THREADS, THREADS>>>(in, total);
    int result = *total;  // blame
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
