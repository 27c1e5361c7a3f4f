#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 8192, THREADS = 256;

__global__ void add_up(const int *in, int *parts, unsigned *tickets, int *out) {
    __shared__ int tile[THREADS];
    int t = threadIdx.x;
    tile[t] = in[blockIdx.x * THREADS + t];
    __syncthreads();
    for (int gap = THREADS / 2; gap > 0; gap /= 2) {
        if (t < gap) tile[t] += tile[t + gap];
        __syncthreads();
    }
    if (t != 0) return;
    parts[blockIdx.x] = tile[0];
    __threadfence();
    if (atomicAdd(tickets, 1u) != gridDim.x - 1) return;
    __threadfence();
    int total = 0;
    for (int b = 0; b < N / THREADS; ++b) total += parts[b];
    *out = total;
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
    int *d_parts;
    unsigned *d_tickets;
    cudaMalloc(&d_parts, N / THREADS * sizeof(int));
    cudaMalloc(&d_tickets, sizeof(unsigned));
    cudaMemset(d_parts, 0, N / THREADS * sizeof(int));
    cudaMemset(d_tickets, 0, sizeof(unsigned));
    add_up<<<N / THREADS, THREADS>>>(d_in, d_parts, d_tickets, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
