#include <cuda_runtime.h>

#include <cstdio>

constexpr int ROWS = 32, COLS = 200, THREADS = 128;

__global__ void row_totals(const int *in, int *out) {
    __shared__ int tile[THREADS];
    int t = threadIdx.x, lane = t % 32;
    int r = (blockIdx.x * THREADS + t) / 32;
    int acc = 0;
    for (int c = lane; c < COLS; c += 32) acc += in[r * COLS + c];
    tile[t] = acc;  // blame
    for (int gap = 16; gap > 0; gap /= 2) {
        if (lane < gap) tile[t] += tile[t + gap];  // blame
    }
    if (lane == 0) out[r] = tile[t];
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
    row_totals<<<ROWS * 32 / THREADS, THREADS>>>(d_in, d_out);
    cudaMemcpy(sums, d_out, sizeof(sums), cudaMemcpyDeviceToHost);
    for (int k = 0; k < ROWS; ++k) result += (k + 1) * (long long)sums[k];
    printf("result=%lld expected=%lld\n", result, expected);
    return 0;
}
