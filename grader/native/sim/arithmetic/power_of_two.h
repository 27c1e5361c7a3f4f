// 2^x from its series. It has no branches, so that a loop over lanes can be vectorised.
#pragma once

#include <math.h>

#include "sim/arithmetic/fast.h"
#include "sim/arithmetic/real.h"

enum { SERIES_TERMS = 14 };

static inline __attribute__((always_inline)) double power_of_two(double x) {
    enum { FARTHEST = 500, BIAS = 1023, FRACTION_BITS = 52 };
    uint64_t farthest = bits_of_double(copysign(FARTHEST, x));
    double near = as_double(choose(fabs(x) < FARTHEST, bits_of_double(x), farthest));
    int32_t whole = (int32_t)(near + copysign(0.5, near));
    double sum = 1;
#pragma GCC unroll 14
    for (int n = SERIES_TERMS; n > 0; n--) sum = 1 + sum * (near - whole) * M_LN2 / n;
    double power = sum * as_double((uint64_t)(whole + BIAS) << FRACTION_BITS);
    return as_double(choose(x == x, bits_of_double(power), bits_of_double(x)));
}
