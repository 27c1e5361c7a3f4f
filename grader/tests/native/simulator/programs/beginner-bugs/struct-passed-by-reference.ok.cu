#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 4096, THREADS = 256;

struct Span {
    const int *data;
    int count;
};

__global__ void add_up(const Span span, int *out) {
    int mine = 0;
    for (int i = threadIdx.x; i < span.count; i += THREADS) mine += span.data[i];
    atomicAdd(out, mine);
}

int main() {
    static int h[N];
    int expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 29 + 7) % 97;
        expected += h[i];
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(int));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(int));
    Span span{d_in, N};
    add_up<<<1, THREADS>>>(span, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
