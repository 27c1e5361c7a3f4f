#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 1 << 20, PARTS = 3000;

__device__ int fold_warp(int v) {
    for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(0xffffffffu, v, gap);
    return v;
}

__global__ void add_up(const unsigned char *in, int n, int parts, int *out) {
    int part = blockIdx.x, mine = 0;
    int first = part * n / parts, last = (part + 1) * n / parts;         // blame
    for (int i = first + threadIdx.x; i < last; i += 32) mine += in[i];  // blame
    mine = fold_warp(mine);
    if (threadIdx.x == 0) atomicAdd(out, mine);
}

int main() {
    static unsigned char h[N];
    int expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 29 + 7) % 97;
        expected += h[i];
    }
    unsigned char *d_in;
    int *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(int));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(int));
    add_up<<<PARTS, 32>>>(d_in, N, PARTS, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
