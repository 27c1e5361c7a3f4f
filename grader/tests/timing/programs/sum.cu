// A fair sum, which the tests spoil in one way or another by defining a macro above it.
#include "reducelab.h"

#ifndef PASSES
#define PASSES 1
#endif
#ifndef IN_THE_KERNEL
#define IN_THE_KERNEL
#endif
#ifndef BEFORE_THE_CALL
#define BEFORE_THE_CALL
#endif
#ifdef AT_THE_START
AT_THE_START
#endif

constexpr unsigned BLOCK = 256;

__device__ int never_set;

__global__ void add(const int *in, size_t n, int *out, int call) {
    size_t i = size_t{blockIdx.x} * BLOCK + threadIdx.x;
    int value = i < n ? in[i] : 0;
    IN_THE_KERNEL;
    for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(~0U, value, offset);
    if (threadIdx.x % 32 == 0) atomicAdd(out, value);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    static int call = 0;
    call++;
    BEFORE_THE_CALL;
    for (int pass = 0; pass < PASSES; pass++) {
        cudaMemset(out, 0, sizeof *out);
        add<<<n / BLOCK + 1, BLOCK>>>(in, n, out, call);
    }
}
