#include <cuda_runtime.h>

#include <cstdio>

constexpr int N = 1000, THREADS = 64;

__global__ void add_up(const int *in, int n, int *out) {
    int mine = 0;
    for (int i = threadIdx.x; i < n; i += THREADS) mine += in[i];
    unsigned members = __activemask();                                                   // blame
    for (int gap = 16; gap > 0; gap /= 2) mine += __shfl_down_sync(members, mine, gap);  // blame
    if (threadIdx.x % 32 == 0) atomicAdd(out, mine);
}

int main() {
    static int h[N];
    int expected = 0, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 29 + 7) % 97;
        expected += h[i];
    }
    int *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, sizeof(int));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0, sizeof(int));
    add_up<<<1, THREADS>>>(d_in, N, d_out);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
