#include <cuda_runtime.h>

#include <cstdio>

__global__ void add_up(const double *in, double *out) {
    int t = threadIdx.x;
    double v = in[blockIdx.x * blockDim.x + t];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(0xffffffffu, v, gap);
    __syncthreads();
    if (t % 32 == 0) atomicAdd(out, v);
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
    add_up<<<N / 128, 128>>>(d_in, d_out);
    cudaMemcpy(&result, d_out, sizeof(double), cudaMemcpyDeviceToHost);
    printf("result=%.0f expected=%.0f\n", result, expected);
    return 0;
}
