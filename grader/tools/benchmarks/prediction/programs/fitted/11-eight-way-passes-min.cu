// A minimum with no shared memory: each pass shrinks the array eightfold, then the host waits.
#include "reducelab.h"

__global__ void shrink(const long long *from, size_t n, long long *to, size_t kept) {
    size_t id = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (id >= kept) return;
    long long best = LLONG_MAX;
    for (size_t i = id; i < n; i += kept)
        if (from[i] < best) best = from[i];
    to[id] = best;
}

void reduce(const long long *in, size_t n, long long *out, long long *scratch) {
    while (n > 8) {
        size_t kept = (n + 7) / 8;
        shrink<<<(kept + 191) / 192, 192>>>(in, n, scratch, kept);
        cudaDeviceSynchronize();
        in = scratch;
        scratch += kept;
        n = kept;
    }
    shrink<<<1, 1>>>(in, n, out, 1);
}
