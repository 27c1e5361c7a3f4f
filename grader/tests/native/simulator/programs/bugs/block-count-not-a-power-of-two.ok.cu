#include <cuda_runtime.h>

#include <cstdio>

__global__ void add_up(const int *in, int *out) {
    extern __shared__ int tile[];
    int t = threadIdx.x;
    tile[t] = in[blockIdx.x * blockDim.x + t];
    __syncthreads();
    for (int live = blockDim.x; live > 1; live = (live + 1) / 2) {
        if (t < live / 2) tile[t] += tile[t + (live + 1) / 2];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = tile[0];
}

int main() {
    constexpr int N = 14 * 512;
    static int h[N];
    int expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 37 + 11) % 101;
        expected += h[i];
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, 64 * sizeof(int));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    add_up<<<14, 512, 512 * sizeof(int)>>>(d_in, d_out + 1);
    add_up<<<1, 14, 14 * sizeof(int)>>>(d_out + 1, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
