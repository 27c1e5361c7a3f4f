#include "sim/arithmetic/real.h"

uint64_t float_source(const Arithmetic *op, uint64_t bits, Type type) {
    return has(op, WITH_FTZ) && (bits & float_infinity(type)) == 0 ? bits & top_bit(type) : bits;
}

Real float_read(const Arithmetic *op, uint64_t bits, Type type) {
    return real_from_bits(float_source(op, bits, type), type);
}

uint64_t float_write(const Arithmetic *op, Real x) {
    Type type = op->to;
    if (x.kind == REAL_NAN) return has(op, WITH_SAT) ? 0 : float_default_nan(type);
    if (x.is_negative && has(op, WITH_SAT | WITH_RELU)) return 0;
    if (has(op, WITH_FTZ) && real_is_tiny(x, type, op->modifiers.rounding)) x.significand = 0;
    uint64_t bits = real_to_bits(x, type, op->modifiers.rounding);
    if (has(op, WITH_SAT)) return smaller(bits, float_one(type));
    return has(op, WITH_SATFINITE) && !float_is_finite(bits, type) ? bits - 1 : bits;
}

// Floats of one sign are ordered as their bits are.
static int64_t rank(uint64_t bits, Type type) {
    int64_t magnitude = (int64_t)float_magnitude(bits, type);
    return float_is_negative(bits, type) ? -magnitude : magnitude;
}

unsigned float_relation(uint64_t x, uint64_t y, Type type) {
    if (float_is_nan(x, type) || float_is_nan(y, type)) return IS_UNORDERED;
    if (rank(x, type) == rank(y, type)) return IS_EQUAL;
    return rank(x, type) < rank(y, type) ? IS_LESS : IS_GREATER;
}
