// What the GPU adds to IEEE 754: its NaNs, and the modifiers .ftz, .sat, .relu and .satfinite.
#pragma once

#include <string.h>

#include "sim/arithmetic/real.h"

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
