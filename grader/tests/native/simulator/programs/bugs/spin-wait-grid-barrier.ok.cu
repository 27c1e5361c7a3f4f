#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 65536, BLOCKS = 8192;

__device__ int fold_warp(int v) {
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(0xffffffffu, v, gap);
    return v;
}

__global__ void add_up(const int *in, int *running, unsigned *arrivals, int *out) {
    constexpr int CHUNK = N / BLOCKS;
    int t = threadIdx.x;
    int v = fold_warp(t < CHUNK ? in[blockIdx.x * CHUNK + t] : 0);
    if (t != 0) return;
    atomicAdd(running, v);
    __threadfence();
    unsigned seen = atomicAdd(arrivals, 1u) + 1;
    if (seen < gridDim.x) return;
    __threadfence();
    *out = atomicAdd(running, 0);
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
    int *d_running;
    unsigned *d_arrivals;
    cudaMalloc(&d_running, sizeof(int));
    cudaMalloc(&d_arrivals, sizeof(unsigned));
    cudaMemset(d_running, 0, sizeof(int));
    cudaMemset(d_arrivals, 0, sizeof(unsigned));
    add_up<<<BLOCKS, 32>>>(d_in, d_running, d_arrivals, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
