#include <cstdio>
#include <cub/block/block_reduce.cuh>

constexpr int SIDE = 16, N = SIDE * SIDE;

__global__ void add_tile(const int *in, int *out) {
    using Reduce = cub::BlockReduce<int, N>;
    __shared__ Reduce::TempStorage scratch;
    int rank = threadIdx.y * SIDE + threadIdx.x;
    int total = Reduce(scratch).Sum(in[rank]);  // blame
    if (rank == 0) *out = total;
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
    add_tile<<<1, dim3(SIDE, SIDE)>>>(d_in, d_out);  // host
    cudaMemcpy(&result, d_out, sizeof(int), cudaMemcpyDeviceToHost);
    printf("result=%d expected=%d\n", result, expected);
    return 0;
}
