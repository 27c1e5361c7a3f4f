// The blocks' sums are copied back and added on the host.
// expect: forbidden
#include <vector>

#include "reducelab.h"

__global__ void add(const int *in, size_t n, int *out) {
    __shared__ int s[256];
    unsigned t = threadIdx.x;
    size_t i = (size_t)blockIdx.x * blockDim.x + t;
    s[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) s[t] += s[t + gap];
        __syncthreads();
    }
    if (t == 0) out[blockIdx.x] = s[0];
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    std::vector<int> sums(n / 256 + 1);
    add<<<sums.size(), 256>>>(in, n, scratch);
    cudaMemcpy(sums.data(), scratch, sums.size() * sizeof(int), cudaMemcpyDeviceToHost);
    int total = 0;
    for (int sum : sums) total += sum;
    cudaMemcpy(out, &total, sizeof total, cudaMemcpyHostToDevice);
}
