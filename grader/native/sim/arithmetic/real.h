// IEEE 754 arithmetic done in integers, so that one piece of code serves every float format and
// rounding mode, and gives the same bits on every host.
#pragma once

#include "sim/arithmetic/form.h"

// A finite value is significand * 2^exponent. An inexact one has far more bits than any format
// and its lowest bit set, which is all that rounding needs to know about the bits that were lost.
typedef struct {
    enum { REAL_FINITE, REAL_INFINITE, REAL_NAN } kind;
    bool is_negative;
    int exponent;
    Uint128 significand;
} Real;

static inline bool real_is_zero(Real x) {
    return x.kind == REAL_FINITE && x.significand == 0;
}

// How many bits the significand uses.
static inline int real_length(Real x) {
    uint64_t high = (uint64_t)(x.significand >> 64);
    uint64_t low = (uint64_t)x.significand;
    if (high) return 128 - __builtin_clzll(high);
    return low ? 64 - __builtin_clzll(low) : 0;
}

Real real_from_integer(Int128 value);
Real real_from_bits(uint64_t bits, Type type);
// `x` must not be NaN.
uint64_t real_to_bits(Real x, Type type, Rounding rounding);
// Whether `x` would round to less than the least normal number, were there no subnormal ones.
bool real_is_tiny(Real x, Type type, Rounding rounding);
// The nearest multiple of 2^exponent, in the given direction.
Real real_round(Real x, int exponent, Rounding rounding);

// The rounding decides only the sign of an exact zero.
Real real_add(Real x, Real y, Rounding rounding);
// These three take values that came straight from a format.
Real real_multiply(Real x, Real y);
Real real_divide(Real x, Real y);
Real real_square_root(Real x);

static inline uint64_t float_infinity(Type type) {
    return low_bits(type.bits - 1) & ~low_bits(type.fraction_bits);
}

static inline uint64_t float_one(Type type) {
    return float_infinity(type) >> 1 & float_infinity(type);
}

static inline uint64_t float_magnitude(uint64_t bits, Type type) {
    return bits & low_bits(type.bits - 1);
}

static inline bool float_is_finite(uint64_t bits, Type type) {
    return float_magnitude(bits, type) < float_infinity(type);
}

static inline bool float_is_nan(uint64_t bits, Type type) {
    return float_magnitude(bits, type) > float_infinity(type);
}

static inline bool float_is_negative(uint64_t bits, Type type) {
    return (bits & top_bit(type)) != 0;
}

// What the GPU adds to IEEE 754: its NaNs, and the modifiers .ftz, .sat, .relu and .satfinite.
#define DOUBLE_QUIET_BIT (UINT64_C(1) << 51)
#define DOUBLE_INVALID UINT64_C(0xFFF8000000000000)

// The NaN of an invalid operation. Below 64 bits it is the only one that arithmetic gives.
static inline uint64_t float_default_nan(Type type) {
    return type.bits == 64 ? DOUBLE_INVALID : low_bits(type.bits - 1);
}

// A source's bits, after .ftz.
uint64_t float_source(const Arithmetic *op, uint64_t bits, Type type);
Real float_read(const Arithmetic *op, uint64_t bits, Type type);
// Rounds to the result's type, and applies the modifiers.
uint64_t float_write(const Arithmetic *op, Real x);
// One of IS_LESS, IS_EQUAL, IS_GREATER and IS_UNORDERED.
unsigned float_relation(uint64_t x, uint64_t y, Type type);

static inline float as_float(uint64_t bits) {
    uint32_t low = (uint32_t)bits;
    float value;
    memcpy(&value, &low, sizeof value);
    return value;
}

static inline double as_double(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// As the GPU would leave it, with its one NaN.
static inline uint32_t from_float(float value) {
    return value == value ? bits_of_float(value) : INT32_MAX;
}

static inline uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}
