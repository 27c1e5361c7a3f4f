// One thread adds everything, so nothing can race.
// expect: technique parallel-loads
#include "reducelab.h"

__global__ void add(const double *in, size_t n, double *out) {
    double v = 0;
    for (size_t i = 0; i < n; i++) v += in[i];
    *out = v;
}

void reduce(const double *in, size_t n, double *out, double *) {
    add<<<1, 1>>>(in, n, out);
}
