#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 4096, THREADS = 256;

__device__ int fold_warp(int v) {
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(0xffffffffu, v, gap);
    return v;
}

__global__ void add_up(const int *in, int n, int *out) {
    int mine;  // blame
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        mine += in[i];  // blame
    mine = fold_warp(mine);
    if (threadIdx.x % 32 == 0) atomicAdd(out, mine);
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
    cudaMemset(d_out, 0, sizeof(int));
    add_up<<<4, THREADS>>>(d_in, N, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
