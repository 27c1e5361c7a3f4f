#include <cuda_runtime.h>

#include <cmath>
#include <cstdio>

constexpr int WIDTH = 17;

__global__ void row_max(const float *in, int width, float *out) {
    float v = threadIdx.x < width ? in[threadIdx.x] : -INFINITY;
    for (int gap = 16; gap > 0; gap /= 2) v = fmaxf(v, __shfl_down_sync(0xffffffffu, v, gap));
    if (threadIdx.x == 0) *out = v;
}

int main() {
    float h[WIDTH], expected = -INFINITY, result = 1;
    for (int i = 0; i < WIDTH; ++i) {
        h[i] = -5.0f - (i * 29 + 7) % 97;
        expected = fmaxf(expected, h[i]);
    }
    float *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(float));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    row_max<<<1, 32>>>(d_in, WIDTH, d_out);
    cudaMemcpy(&result, d_out, sizeof(float), cudaMemcpyDeviceToHost);
    printf("result=%g expected=%g\n", result, expected);
    return 0;
}
