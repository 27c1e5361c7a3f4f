// One warp reads memory in several patterns, for the pictures of sectors. The sum is meaningless.
#include "reducelab.h"

__global__ void read_patterns(const int *in, int *sums) {
    unsigned lane = threadIdx.x;
    int sum = in[lane];
    sum += in[64 + 2 * lane];
    sum += in[128 + 16 * lane];
    int4 quad = reinterpret_cast<const int4 *>(in + 768)[lane];
    sums[lane] = sum + quad.x + quad.y + quad.z + quad.w;
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    if (n >= 1024) read_patterns<<<1, 32>>>(in, scratch);
}
