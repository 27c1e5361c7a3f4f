#include <cuda_runtime.h>

#include <cstdio>

__global__ void add_up(const int *in, int *out) {
    int v = in[threadIdx.x];
    for (int gap = 16; gap > 0; gap /= 2) __shfl_down_sync(0xffffffffu, v, gap);
    if (threadIdx.x == 0) *out = v;
}

int main() {
    constexpr int N = 32;
    static int h[N];
    int expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 37 + 11) % 101;
        expected += h[i];
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, 64 * sizeof(int));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    add_up<<<1, 32>>>(d_in, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
