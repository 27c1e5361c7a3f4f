#include <cuda_runtime.h>

#include <cstdio>

constexpr int K = 20, THREADS = 32, N = K * THREADS;

__global__ void weighted_sum(const int *in, int k, int *out) {
    int value[32], weight[32];
    for (int j = 0; j < k; ++j) weight[j] = 1 + j % 3;
    for (int j = 0; j < k; ++j) value[j] = in[threadIdx.x * k + j];
    int mine = 0;
    for (int j = 0; j < k; ++j) mine += value[j] * weight[j];
    atomicAdd(out, mine);
}

int main() {
    static int h[N];
    int expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 29 + 7) % 97;
        expected += h[i] * (1 + i % K % 3);
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(int));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(int));
    weighted_sum<<<1, THREADS>>>(d_in, K, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
