#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 4010, THREADS = 128;

__global__ void add_up(const int *in, int *out, int n) {
    int i = blockIdx.x * THREADS + threadIdx.x;
    unsigned members = __ballot_sync(0xffffffffu, i < n);  // blame
    if (i >= n) return;                                    // blame
    int v = in[i];
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(members, v, gap);  // blame
    if (threadIdx.x % 32 == 0) atomicAdd(out, v);
}

int main() {
    static int h[N];
    int expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 37 + 11) % 101;
        expected += h[i];
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(int));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(int));
    add_up<<<(N + THREADS - 1) / THREADS, THREADS>>>(d_in, d_out, N);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
