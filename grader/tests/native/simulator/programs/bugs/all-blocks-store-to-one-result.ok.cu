#include <cuda_runtime.h>

#include <climits>
#include <cstdio>
#include <cub/block/block_reduce.cuh>

struct Smaller {
    __device__ long long operator()(long long a, long long b) const {
        return b < a ? b : a;
    }
};

__global__ void smallest(const long long *in, long long *out) {
    using Reduce = cub::BlockReduce<long long, 128>;
    __shared__ Reduce::TempStorage scratch;
    long long v = Reduce(scratch).Reduce(in[blockIdx.x * 128 + threadIdx.x], Smaller());
    if (threadIdx.x == 0) atomicMin(out, v);
}

int main() {
    constexpr int N = 1024;
    static long long h[N];
    long long expected = LLONG_MAX, result = -1;
    for (int i = 0; i < N; ++i) {
        h[i] = (i * 7919LL + 4242) % 10007 + 5;
        if (h[i] < expected) expected = h[i];
    }
    long long *d_in, *d_out;
    cudaMalloc(&d_in, sizeof(h));
    cudaMalloc(&d_out, 64 * sizeof(long long));
    cudaMemcpy(d_in, h, sizeof(h), cudaMemcpyHostToDevice);
    cudaMemset(d_out, 0x7f, sizeof(long long));
    smallest<<<N / 128, 128>>>(d_in, d_out);
    cudaMemcpy(&result, d_out, sizeof(long long), cudaMemcpyDeviceToHost);
    printf("result=%lld expected=%lld\n", result, expected);
    return 0;
}
