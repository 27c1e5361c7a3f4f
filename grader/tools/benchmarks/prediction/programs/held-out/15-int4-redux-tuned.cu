// Tuned: four int4 loads in flight, __reduce_add_sync twice, and one resident wave of blocks.
#include "reducelab.h"

__global__ void __launch_bounds__(1024) sum_all(const int *__restrict__ in, unsigned n, int *out) {
    __shared__ int sums[32];
    const int4 *quads = reinterpret_cast<const int4 *>(in);
    unsigned step = gridDim.x * 1024, i = blockIdx.x * 1024 + threadIdx.x;
    int sum = i < n % 4 ? in[n / 4 * 4 + i] : 0;
    for (; i + 3 * step < n / 4; i += 4 * step) {
        int4 q[4];
        for (int k = 0; k < 4; k++) q[k] = quads[i + k * step];
        for (int k = 0; k < 4; k++) sum += q[k].x + q[k].y + q[k].z + q[k].w;
    }
    for (; i < n / 4; i += step) sum += quads[i].x + quads[i].y + quads[i].z + quads[i].w;
    sum = __reduce_add_sync(~0u, sum);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x < 32) sum = __reduce_add_sync(~0u, sums[threadIdx.x]);
    if (threadIdx.x == 0) atomicAdd(out, sum);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    int per_sm;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, sum_all, 1024, 0);
    cudaMemsetAsync(out, 0, sizeof(int));
    sum_all<<<sms * per_sm, 1024>>>(in, n, out);
}
