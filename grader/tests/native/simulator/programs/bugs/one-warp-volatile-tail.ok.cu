#include <cuda_runtime.h>

#include <cstdio>

__global__ void add_up(const double *in, int n, double *out) {
    __shared__ double tile[1024];
    int t = threadIdx.x;
    double v = 0;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) v += in[i];
    tile[t] = v;
    __syncthreads();
    for (int gap = blockDim.x / 2; gap > 32; gap /= 2) {
        if (t < gap) tile[t] += tile[t + gap];
        __syncthreads();
    }
    if (t >= 32) return;
    for (int gap = 32; gap > 0; gap /= 2) {
        v = tile[t] + tile[t + gap];
        __syncwarp();
        tile[t] = v;
        __syncwarp();
    }
    if (t == 0) atomicAdd(out, tile[0]);
}

int main() {
    constexpr int N = 4096;
    static double h[N];
    double expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 37 + 11) % 101;
        expected += h[i];
    }
    double *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, 64 * sizeof(double));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(double));
    add_up<<<1, 1024>>>(d_in, N, d_out);
    cudaMemcpy(&result, d_out, sizeof(double), cudaMemcpyDeviceToHost);
    printf("result=%.0f expected=%.0f\n", result, expected);
    return 0;
}
