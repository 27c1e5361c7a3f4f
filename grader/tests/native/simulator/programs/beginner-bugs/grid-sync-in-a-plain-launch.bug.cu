#include <cooperative_groups.h>
#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 512, THREADS = 128;

__device__ int fold_warp(int v) {
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(0xffffffffu, v, gap);
    return v;
}

__global__ void add_up(const int *in, int *part, int *out) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    int v = fold_warp(in[i]);
    if (i % 32 == 0) part[i / 32] = v;
    cooperative_groups::this_grid().sync();  // blame
    if (i >= 32) return;
    v = fold_warp(i < N / 32 ? part[i] : 0);
    if (i == 0) *out = v;
}

int main() {
    static int h[N];
    int expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 29 + 7) % 97;
        expected += h[i];
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(int));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    int *d_part;
    cudaMalloc(&d_part, N / 32 * sizeof(int));
    add_up<<<N / THREADS, THREADS>>>(d_in, d_part, d_out);  // blame
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
