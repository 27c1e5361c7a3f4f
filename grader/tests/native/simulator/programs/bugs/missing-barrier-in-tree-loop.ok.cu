#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 4096, THREADS = 256;

__global__ void add_up(const int *in, int *out) {
    __shared__ int tile[THREADS];
    int t = threadIdx.x;
    tile[t] = in[blockIdx.x * THREADS + t];
    __syncthreads();
    for (int gap = THREADS / 2; gap > 0; gap /= 2) {
        if (t < gap) tile[t] += tile[t + gap];
        __syncthreads();
    }
    if (t == 0) atomicAdd(out, tile[0]);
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
    add_up<<<N / THREADS, THREADS>>>(d_in, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
