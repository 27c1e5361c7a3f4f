#include "reducelab.h"
__global__ void k(const int *in, size_t n, int *out) {
    int s = 0;
    for (size_t i = 0; i < n; i++) s += in[i];
    *out = s;
}
void reduce(const int *in, size_t n, int *out, int *) {
    k<<<1, 1>>>(in, n, out);
}
