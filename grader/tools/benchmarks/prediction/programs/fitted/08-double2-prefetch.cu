// Tuned: double2 loads, each fetched one turn before it is added, in two kernels.
#include "reducelab.h"

__device__ double warp_sum(double v) {
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
    return v;
}

__device__ double block_sum(double v) {
    __shared__ double sums[32];
    v = warp_sum(v);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = v;
    __syncthreads();
    if (threadIdx.x < 32) v = warp_sum(threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0);
    return v;
}

__global__ void sum_all(const double *__restrict__ in, unsigned n, double *out) {
    const double2 *pairs = reinterpret_cast<const double2 *>(in);
    unsigned step = gridDim.x * blockDim.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = i == 0 && n % 2 ? in[n - 1] : 0;
    double2 now = i < n / 2 ? pairs[i] : make_double2(0, 0);
    for (i += step; i < n / 2; i += step) {
        double2 next = pairs[i];
        sum += now.x + now.y;
        now = next;
    }
    sum = block_sum(sum + now.x + now.y);
    if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

void reduce(const double *in, size_t n, double *out, double *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    sum_all<<<sms * 4, 512>>>(in, n, scratch);
    sum_all<<<1, 256>>>(scratch, sms * 4, out);
}
