#include <cuda_runtime.h>

#include <cstdio>
#include <cub/block/block_reduce.cuh>

constexpr int ROWS = 16, COLS = 256;

__global__ void row_totals(const int *in, int *out) {
    using Folder = cub::BlockReduce<int, COLS>;
    __shared__ Folder::TempStorage scratch;
    for (int r = blockIdx.x; r < ROWS; r += gridDim.x) {
        int total = Folder(scratch).Sum(in[r * COLS + threadIdx.x]);
        if (threadIdx.x == 0) out[r] = total;
        __syncthreads();
    }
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
    row_totals<<<2, COLS>>>(d_in, d_out);
    cudaMemcpy(sums, d_out, sizeof(sums), cudaMemcpyDeviceToHost);
    for (int k = 0; k < ROWS; ++k) result += (k + 1) * (long long)sums[k];
    printf("result=%lld expected=%lld\n", result, expected);
    return 0;
}
