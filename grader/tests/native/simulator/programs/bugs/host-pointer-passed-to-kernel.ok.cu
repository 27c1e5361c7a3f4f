#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 4096, THREADS = 256;

__device__ int fold_warp(int v) {
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(0xffffffffu, v, gap);
    return v;
}

__global__ void inner_product(const int *a, const int *b, int *out) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    int v = fold_warp(a[i] * b[i]);
    if (threadIdx.x % 32 == 0) atomicAdd(out, v);
}

int main() {
    static int a[N], b[N];
    int expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        a[i] = (i * 37 + 11) % 101;
        b[i] = (i * 5 + 3) % 17 - 6;
        expected += a[i] * b[i];
    }
    int *d_a, *d_b, *d_out;
    cudaMalloc(&d_a, sizeof(a));
    cudaMalloc(&d_b, sizeof(b));
    cudaMalloc(&d_out, sizeof(int));
    cudaMemcpy(d_a, a, sizeof(a), cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, sizeof(b), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(int));
    inner_product<<<N / THREADS, THREADS>>>(d_a, d_b, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
