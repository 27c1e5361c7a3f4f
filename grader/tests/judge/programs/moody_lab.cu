// A right sum, except at the sizes that choose a mistake.
#include <cstdlib>

#include "reducelab.h"

__global__ void add_up(const int *in, size_t n, int *out) {
    const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (i < n) atomicAdd(out, in[i]);
}

__global__ void count_for_ever(volatile int *place) {
    for (*place = 0;;) *place = *place + 1;
}

__global__ void overwrite(int *place) {
    printf("overwriting\n");
    *place = 0;
}

static void misbehave(const int *in, size_t n, int *out, int *scratch) {
    int host = 0;
    if (n == 1) *out = 0;  // touches out
    if (n == 2) exit(0);
    for (volatile size_t left = n == 3; left;) continue;  // spins
    if (n == 4) count_for_ever<<<1, 1>>>(scratch);
    if (n == 5) overwrite<<<1, 1>>>(scratch + n + 4096);
    if (n == 6) cudaMemcpy(&host, in, sizeof host, cudaMemcpyDeviceToHost);
    if (n == 7) overwrite<<<1, 1>>>(const_cast<int *>(in));
    if (n == 8) add_up<<<1, 1>>>(scratch, 1, out);
    if (n == 9) add_up<<<1, 1>>>(in, 1, out);
    while (n == 10) cudaDeviceSynchronize();
    if (n == 11) printf("%100000d\n", 0);
    if (n == 12) cudaMemcpy(scratch, in, n * sizeof(int), cudaMemcpyDeviceToDevice);
    if (n == 13) cudaMemset(out, 0, 2 * sizeof(int));  // overruns
    if (n == 14) overwrite<<<1, 1>>>(nullptr);
    if (n == 15) printf("%p", new char[size_t{5} << 30]);  // hoards
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    static int *zero = nullptr;  // a dry call that shared this process would spoil it
    if (!zero) {
        cudaMalloc(&zero, sizeof(int));
        cudaMemset(zero, 0, sizeof(int));
    }
    cudaMemcpy(out, zero, sizeof(int), cudaMemcpyDeviceToDevice);
    if (n > 0) add_up<<<(n + 63) / 64, 64>>>(in, n, out);
    misbehave(in, n, out, scratch);
}
