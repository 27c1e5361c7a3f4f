#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 4200, THREADS = 256;

__global__ void add_up(const int *in, int *out, int n) {
    __shared__ int tile[THREADS];
    int t = threadIdx.x, i = blockIdx.x * 2 * THREADS + t;
    int v = 0;
    if (i < n) v = in[i];
    if (i < n) v += in[i + THREADS];  // blame
    tile[t] = v;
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
    add_up<<<(N + 2 * THREADS - 1) / (2 * THREADS), THREADS>>>(d_in, d_out, N);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
