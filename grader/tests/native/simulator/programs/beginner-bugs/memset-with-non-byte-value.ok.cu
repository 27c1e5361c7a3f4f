#include <cuda_runtime.h>

#include <climits>
#include <cstdio>

constexpr int N = 4096, THREADS = 256;

__global__ void smallest(const int *in, int *out) {
    atomicMin(out, in[blockIdx.x * THREADS + threadIdx.x]);
}

int main() {
    static int h[N];
    int expected = INT_MAX, result = 0;
    for (int i = 0; i < N; ++i) {
        h[i] = 5 + (i * 29 + 7) % 97;
        if (h[i] < expected) expected = h[i];
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(int));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    const int start = INT_MAX;
    cudaMemcpy(d_out, &start, sizeof(int), cudaMemcpyHostToDevice);
    smallest<<<N / THREADS, THREADS>>>(d_in, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
