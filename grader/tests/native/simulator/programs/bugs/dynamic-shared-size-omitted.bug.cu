#include <cuda_runtime.h>

#include <cstdio>

constexpr int ROWS = 16, COLS = 600, THREADS = 256;

__global__ void row_totals(const int *in, int *out) {
    extern __shared__ int tile[];
    int t = threadIdx.x, acc = 0;
    for (int c = t; c < COLS; c += THREADS) acc += in[blockIdx.x * COLS + c];
    tile[t] = acc;  // blame
    __syncthreads();
    for (int gap = THREADS / 2; gap > 0; gap /= 2) {
        if (t < gap) tile[t] += tile[t + gap];  // blame
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = tile[0];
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
    row_totals<<<ROWS, THREADS>>>(d_in, d_out);  // blame
    cudaMemcpy(sums, d_out, sizeof(sums), cudaMemcpyDeviceToHost);
    for (int k = 0; k < ROWS; ++k) result += (k + 1) * (long long)sums[k];
    printf("result=%lld expected=%lld\n", result, expected);
    return 0;
}
