// Fast loops for summing halves, which the host handles as floats.
#include "sim/arithmetic/fast.h"
#include "sim/arithmetic/real.h"

enum { EXTRA_FRACTION_BITS = 13, HALF_INFINITY = 0x7C00, FLOAT_INFINITY = 0x7F800000 };

// A half's bits, moved to a float's place, stand for a value 2^112 times too small.
static inline float as_half(uint32_t bits) {
    uint32_t magnitude = bits & INT16_MAX;
    uint32_t scaled = bits_of_float(as_float(magnitude << EXTRA_FRACTION_BITS) * 0x1p112F);
    uint32_t special = magnitude >= HALF_INFINITY ? FLOAT_INFINITY : 0;
    return as_float((bits & 0x8000) << 16 | special | scaled);
}

// Adding a power of two 2^13 times as large makes the host round at the half's last place.
static inline uint32_t from_half(float value) {
    uint32_t magnitude = bits_of_float(value) & INT32_MAX;
    uint32_t least_normal = bits_of_float(0x1p-14F);
    uint32_t exponent = (magnitude > least_normal ? magnitude : least_normal) & FLOAT_INFINITY;
    uint32_t large = exponent + (EXTRA_FRACTION_BITS << 23);
    uint32_t significand = bits_of_float(as_float(magnitude) + as_float(large)) - large;
    uint32_t rounded = ((exponent - least_normal) >> EXTRA_FRACTION_BITS) + significand;
    uint32_t half = choose(magnitude >= bits_of_float(0x1p16F), HALF_INFINITY, rounded);
    return choose(value == value, (bits_of_float(value) >> 16 & 0x8000) | half, INT16_MAX);
}

// A float has over twice a half's precision, so rounding twice gives what rounding once would.
static inline uint32_t add_halves(uint32_t a, uint32_t b) {
    return from_half(as_half(a) + as_half(b));
}

FAST(add_f16, add_halves(A, B))
FAST(add_f16x2, add_halves(A >> 16, B >> 16) << 16 | add_halves(A, B))
FAST(f16_to_f32, from_float(as_half(A)))
FAST(f32_to_f16, from_half(as_float(A)))

const FastForm FAST_HALF_FORMS[] = {
    FAST_FORM("add [rn] f16", add_f16),
    FAST_FORM("add [rn] f16x2", add_f16x2),
    FAST_FORM("cvt f32 f16", f16_to_f32),
    FAST_FORM("cvt rn f16 f32", f32_to_f16),
    {0},
};
