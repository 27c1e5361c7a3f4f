#include <cuda_runtime.h>

#include <cfloat>
#include <cstdio>

constexpr int N = 4096, THREADS = 256;

__global__ void largest(const float *in, float *out) {
    __shared__ float tile[THREADS];
    int t = threadIdx.x;
    float top = -FLT_MAX;
    for (int i = t; i < N; i += THREADS) top = fmaxf(top, in[i]);
    tile[t] = top;
    __syncthreads();
    for (int gap = THREADS / 2; gap > 0; gap /= 2) {
        if (t < gap) tile[t] = fmaxf(tile[t], tile[t + gap]);
        __syncthreads();
    }
    if (t == 0) *out = tile[0];
}

int main() {
    static float h[N];
    float expected = -FLT_MAX, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = -1.5f - (i * 37 + 11) % 1009;
        if (h[i] > expected) expected = h[i];
    }
    float *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(float));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(float));
    largest<<<1, THREADS>>>(d_in, d_out);
    cudaMemcpy(&result, d_out, sizeof(float), cudaMemcpyDeviceToHost);
    printf("result=%g expected=%g\n", result, expected);
    return 0;
}
