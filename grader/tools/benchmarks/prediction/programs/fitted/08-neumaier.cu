// Neumaier's compensated sum of doubles, with its branch on the larger term.
#include "reducelab.h"

__global__ void compensated(const double *in, size_t n, double *out) {
    extern __shared__ double s[];
    double sum = 0, error = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        double x = in[i], next = sum + x;
        if (fabs(sum) >= fabs(x)) {
            error += (sum - next) + x;
        } else {
            error += (x - next) + sum;
        }
        sum = next;
    }
    sum += error;
    s[threadIdx.x] = sum;
    __syncthreads();
    for (unsigned d = blockDim.x / 2; d > 0; d >>= 1) {
        if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[blockIdx.x] = s[0];
}

void reduce(const double *in, size_t n, double *out, double *scratch) {
    int sms;
    cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
    compensated<<<sms * 8, 128, 128 * sizeof(double)>>>(in, n, scratch);
    compensated<<<1, 256, 256 * sizeof(double)>>>(scratch, sms * 8, out);
}
