#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 4096, THREADS = 256;

using Total = double;

__global__ void add_up(const float *in, Total *out) {
    atomicAdd(out, (Total)in[blockIdx.x * THREADS + threadIdx.x]);
}

int main() {
    static float h[2 * N];
    double expected = 0;
    for (int i = 0; i < 2 * N; ++i) {
        h[i] = i < N ? 4096.0f : 1.0f;
        expected += h[i];
    }
    float *d_in;
    Total *d_out, result = -1;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(Total));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(Total));
    for (int batch = 0; batch < 2; ++batch)
        add_up<<<N / THREADS, THREADS>>>(d_in + batch * N, d_out);
    cudaMemcpy(&result, d_out, sizeof(Total), cudaMemcpyDeviceToHost);
    printf("result=%.0f expected=%.0f\n", result, expected);
    return 0;
}
