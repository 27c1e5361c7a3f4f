#include <cuda_runtime.h>

#include <cstdio>

constexpr int ROWS = 96, COLS = 128;

__global__ void column_totals(const int *in, int *out) {
    int c = threadIdx.x, acc = 0;
    for (int r = blockIdx.x; r < ROWS; r += gridDim.x) acc += in[r * COLS + c];
    out[c] += acc;  // blame
}

int main() {
    static int h[ROWS * COLS], sums[COLS];
    long long expected = 0, result = 0;
    for (int i = 0; i < ROWS * COLS; ++i) {
        h[i] = (i * 37 + 11) % 101;
        expected += (i % COLS + 1) * (long long)(h[i]);
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(sums));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(sums));
    column_totals<<<24, COLS>>>(d_in, d_out);
    cudaMemcpy(sums, d_out, sizeof(sums), cudaMemcpyDeviceToHost);
    for (int k = 0; k < COLS; ++k) result += (k + 1) * (long long)sums[k];
    printf("result=%lld expected=%lld\n", result, expected);
    return 0;
}
