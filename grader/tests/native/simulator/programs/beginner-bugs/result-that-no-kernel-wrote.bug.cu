#include <cstdio>
#include <cub/device/device_reduce.cuh>

constexpr int N = 4096;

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
    void *scratch = nullptr;
    size_t scratch_bytes = 0;
    cub::DeviceReduce::Sum(scratch, scratch_bytes, d_in, d_out, N);
    cudaMalloc(&scratch, scratch_bytes);
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);  // blame
    cudaFree(scratch);
    cudaFree(d_in);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
