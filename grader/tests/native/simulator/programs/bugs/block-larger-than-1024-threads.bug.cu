#include <cuda_runtime.h>

#include <cstdio>

constexpr int ROWS = 4, COLS = 2048;

__device__ int fold_warp(int v) {
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(0xffffffffu, v, gap);
    return v;
}

__global__ void row_totals(const int *in, int *out) {
    int acc = 0;
    for (int c = threadIdx.x; c < COLS; c += blockDim.x) acc += in[blockIdx.x * COLS + c];
    acc = fold_warp(acc);
    if (threadIdx.x % 32 == 0) atomicAdd(&out[blockIdx.x], acc);
}

int main() {
    static int h[ROWS * COLS], sums[ROWS];
    long long expected = 0, result = 0;
    for (int i = 0; i < ROWS * COLS; ++i) {
        h[i] = (i * 37 + 11) % 101;
        expected += (i / COLS + 1) * (long long)(h[i]);
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(sums));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(sums));
    int threads = COLS;                          // blame
    row_totals<<<ROWS, threads>>>(d_in, d_out);  // blame
    cudaMemcpy(sums, d_out, sizeof(sums), cudaMemcpyDeviceToHost);
    for (int k = 0; k < ROWS; ++k) result += (k + 1) * (long long)sums[k];
    printf("result=%lld expected=%lld\n", result, expected);
    return 0;
}
