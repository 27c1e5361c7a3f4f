// Between a Real and the bits of a float format.
#include "sim/arithmetic/real.h"

// The weight of a subnormal's lowest bit.
static int lowest_exponent(Type type) {
    int bias = (int)(float_one(type) >> type.fraction_bits);
    return 1 - bias - type.fraction_bits;
}

Real real_from_integer(Int128 value) {
    return (Real){.is_negative = value < 0, .significand = (Uint128)(value < 0 ? -value : value)};
}

Real real_from_bits(uint64_t bits, Type type) {
    Real x = {.is_negative = float_is_negative(bits, type)};
    uint64_t magnitude = float_magnitude(bits, type);
    if (magnitude >= float_infinity(type)) {
        x.kind = magnitude == float_infinity(type) ? REAL_INFINITE : REAL_NAN;
        return x;
    }
    // One unit of the exponent field stays behind, and becomes the implicit leading one.
    uint64_t field = magnitude >> type.fraction_bits;
    uint64_t scale = field > 0 ? field - 1 : 0;
    x.exponent = lowest_exponent(type) + (int)scale;
    x.significand = magnitude - (scale << type.fraction_bits);
    return x;
}

static bool rounds_outward(Rounding rounding, bool is_negative) {
    return rounding == (is_negative ? DOWNWARD : UPWARD);
}

Real real_round(Real x, int exponent, Rounding rounding) {
    if (x.kind != REAL_FINITE || x.exponent >= exponent) return x;
    int shift = exponent - x.exponent;
    // Whatever lies wholly below a half rounds as a quarter does.
    if (shift > real_length(x)) {
        x.significand = x.significand != 0;
        shift = 2;
    }
    Uint128 kept = x.significand >> shift;
    Uint128 lost = x.significand - (kept << shift);
    Uint128 half = (Uint128)1 << (shift - 1);
    bool goes_up = lost != 0 && rounds_outward(rounding, x.is_negative);
    if (rounding == TO_NEAREST_EVEN) goes_up = lost > half || (lost == half && kept & 1);
    return (Real){REAL_FINITE, x.is_negative, exponent, kept + goes_up};
}

// The weight of the last bit that the type's precision keeps.
static int last_place(Real x, Type type) {
    return x.exponent + real_length(x) - 1 - type.fraction_bits;
}

bool real_is_tiny(Real x, Type type, Rounding rounding) {
    Real rounded = real_round(x, last_place(x, type), rounding);
    return x.kind == REAL_FINITE && last_place(rounded, type) < lowest_exponent(type);
}

static uint64_t overflow(Real x, Type type, Rounding rounding) {
    bool is_infinite = rounding == TO_NEAREST_EVEN || rounds_outward(rounding, x.is_negative);
    return is_infinite ? float_infinity(type) : float_infinity(type) - 1;
}

static uint64_t round_magnitude(Real x, Type type, Rounding rounding) {
    if (x.kind == REAL_INFINITE) return float_infinity(type);
    if (x.significand == 0) return 0;
    int lowest = lowest_exponent(type);
    int exponent = last_place(x, type);
    if (exponent < lowest) exponent = lowest;
    Real rounded = real_round(x, exponent, rounding);
    // Adding lets the leading one, and any carry from rounding, count into the exponent field.
    Uint128 magnitude = ((Uint128)(exponent - lowest) << type.fraction_bits) +
                        (rounded.significand << (rounded.exponent - exponent));
    return magnitude < float_infinity(type) ? (uint64_t)magnitude : overflow(x, type, rounding);
}

uint64_t real_to_bits(Real x, Type type, Rounding rounding) {
    return (x.is_negative ? top_bit(type) : 0) | round_magnitude(x, type, rounding);
}
