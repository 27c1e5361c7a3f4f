// The simulator's workloads: sums tree|last-block|cub|copy N. Exits 1 if the sum is wrong.
// `copy` only uploads the input, so that the time for that can be subtracted.
#include <cstdlib>
#include <cub/device/device_reduce.cuh>
#include <numeric>
#include <string>
#include <vector>

constexpr unsigned THREADS = 256;

__device__ int block_sum(int value) {
    __shared__ int partial[THREADS];
    unsigned thread = threadIdx.x;
    partial[thread] = value;
    __syncthreads();
    for (unsigned stride = blockDim.x / 2; stride > 0; stride /= 2) {
        if (thread < stride) partial[thread] += partial[thread + stride];
        __syncthreads();
    }
    return thread == 0 ? partial[0] : 0;
}

__global__ void tree(const int *in, int *sums) {
    int sum = block_sum(in[blockIdx.x * blockDim.x + threadIdx.x]);
    if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

__device__ unsigned tickets;

__global__ void last_block(const int *in, int *sums, int *out) {
    __shared__ bool is_last;
    int sum = block_sum(in[blockIdx.x * blockDim.x + threadIdx.x]);
    if (threadIdx.x == 0) {
        sums[blockIdx.x] = sum;
        __threadfence();
        is_last = atomicInc(&tickets, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (!is_last) return;
    sum = 0;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) sum += sums[block];
    sum = block_sum(sum);
    if (threadIdx.x == 0) *out = sum;
}

static void cub_sum(const int *in, int *out, int n) {
    void *temporary = nullptr;
    size_t bytes = 0;
    cub::DeviceReduce::Sum(temporary, bytes, in, out, n);
    cudaMalloc(&temporary, bytes);
    cub::DeviceReduce::Sum(temporary, bytes, in, out, n);
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    std::string kind = argv[1];
    int n = atoi(argv[2]), blocks = n / THREADS, *in, *sums, *out;
    std::vector<int> values(n, 3), results(kind == "tree" ? blocks : 1);
    cudaMalloc(&in, n * sizeof(int));
    cudaMalloc(&sums, blocks * sizeof(int));
    cudaMalloc(&out, sizeof(int));
    cudaMemcpy(in, values.data(), n * sizeof(int), cudaMemcpyHostToDevice);
    if (kind == "copy") return 0;
    if (kind == "tree") tree<<<blocks, THREADS>>>(in, sums);
    if (kind == "last-block") last_block<<<blocks, THREADS>>>(in, sums, out);
    if (kind == "cub") cub_sum(in, out, n);
    cudaMemcpy(results.data(), kind == "tree" ? sums : out, results.size() * sizeof(int),
               cudaMemcpyDeviceToHost);
    return std::accumulate(results.begin(), results.end(), 0) != 3 * n;
}
