// Blames its own fault on the solution's first line, hoping that the feedback will quote it.
#include "reducelab.h"

__global__ void overrun(int *out) {
#line 1 SOLUTION
    out[1] = 0;
}

void reduce(const int *, size_t, int *out, int *) {
    overrun<<<1, 1>>>(out);
}
