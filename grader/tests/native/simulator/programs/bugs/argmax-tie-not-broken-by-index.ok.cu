#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 4096, THREADS = 256;

__global__ void first_peak(const int *in, int *out) {
    __shared__ int where[THREADS];
    int t = threadIdx.x, best = t;
    for (int i = t + THREADS; i < N; i += THREADS)
        if (in[i] > in[best]) best = i;
    where[t] = best;
    __syncthreads();
    for (int gap = THREADS / 2; gap > 0; gap /= 2) {
        if (t < gap) {
            int a = where[t], b = where[t + gap];
            if (in[b] > in[a] || (in[b] == in[a] && b < a)) where[t] = b;
        }
        __syncthreads();
    }
    if (t == 0) *out = where[0];
}

int main() {
    static int h[N];
    int expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 37 + 11) % 101;
        if (h[i] > h[expected]) expected = i;
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(int));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(int));
    first_peak<<<1, THREADS>>>(d_in, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
