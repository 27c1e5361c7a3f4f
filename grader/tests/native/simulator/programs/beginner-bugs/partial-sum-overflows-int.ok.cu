#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 4096, THREADS = 256;

__global__ void add_up(const int *in, unsigned long long *out) {
    long long v = in[blockIdx.x * THREADS + threadIdx.x];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(0xffffffffu, v, gap);
    if (threadIdx.x % 32 == 0) atomicAdd(out, (unsigned long long)(long long)v);
}

int main() {
    static int h[N];
    long long expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = 100000000 + i;
        expected += h[i];
    }
    int *d_in;
    unsigned long long *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(*d_out));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(*d_out));
    add_up<<<N / THREADS, THREADS>>>(d_in, d_out);
    cudaMemcpy(&result, d_out, sizeof(result), cudaMemcpyDeviceToHost);
    printf("result=%lld expected=%lld\n", result, expected);
    return 0;
}
