#include <cuda_runtime.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>

#include <cstdio>

constexpr int N = 4096;

int total_of(const int *d_values, int count) {
    return thrust::reduce(thrust::device, d_values, d_values + count, 0);
}

int main() {
    static int h[N];
    int expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 29 + 7) % 97;
        expected += h[i];
    }
    int *d_in;
    cudaMalloc(&d_in, sizeof(h));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    result = total_of(d_in, N);
    cudaFree(d_in);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
