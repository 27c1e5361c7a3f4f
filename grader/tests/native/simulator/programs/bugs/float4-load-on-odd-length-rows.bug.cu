#include <cuda_runtime.h>

#include <cstdio>

constexpr int ROWS = 8, COLS = 1001;

__device__ float fold_warp(float v) {
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(0xffffffffu, v, gap);
    return v;
}

__global__ void row_squares(const float *in, float *out) {
    const float *row = in + blockIdx.x * COLS;
    int quads = COLS / 4;
    float acc = 0;
    for (int q = threadIdx.x; q < quads; q += 32) {
        float4 v = reinterpret_cast<const float4 *>(row)[q];  // blame
        acc += v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w;
    }
    for (int c = quads * 4 + threadIdx.x; c < COLS; c += 32) acc += row[c] * row[c];
    acc = fold_warp(acc);
    if (threadIdx.x == 0) out[blockIdx.x] = acc;
}

int main() {
    static float h[ROWS * COLS], sums[ROWS];
    long long expected = 0, result = 0;
    for (int i = 0; i < ROWS * COLS; ++i) {
        h[i] = (i * 7 + 3) % 23;
        expected += (i / COLS + 1) * (long long)(h[i] * h[i]);
    }
    float *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(sums));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(sums));
    row_squares<<<ROWS, 32>>>(d_in, d_out);
    cudaMemcpy(sums, d_out, sizeof(sums), cudaMemcpyDeviceToHost);
    for (int k = 0; k < ROWS; ++k) result += (k + 1) * (long long)sums[k];
    printf("result=%lld expected=%lld\n", result, expected);
    return 0;
}
