#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 256;

__global__ void arg_max(const int *in, int *out) {
    extern __shared__ int best[];
    int *where = best + blockDim.x;
    int t = threadIdx.x;
    best[t] = in[t];
    where[t] = t;
    __syncthreads();
    for (int gap = N / 2; gap > 0; gap /= 2) {
        if (t < gap && best[t + gap] > best[t]) {
            best[t] = best[t + gap];
            where[t] = where[t + gap];
        }
        __syncthreads();
    }
    if (t == 0) *out = where[0];
}

int main() {
    static int h[N];
    int expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 29 + 7) % 257;
        if (h[i] > h[expected]) expected = i;
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(int));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    arg_max<<<1, N, 2 * N * sizeof(int)>>>(d_in, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
