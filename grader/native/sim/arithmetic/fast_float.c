// Fast loops for floats. IEEE 754 fixes all of the host's answer but its NaN.
#include <float.h>
#include <math.h>

#include "sim/arithmetic/fast.h"
#include "sim/arithmetic/power_of_two.h"

_Static_assert(FLT_EVAL_METHOD == 0, "the host must round each operation to its own type");

static inline uint64_t nan_of(uint64_t source, uint64_t otherwise) {
    return as_double(source) == as_double(source) ? otherwise : source | DOUBLE_QUIET_BIT;
}

// The NaN comes from the first of the three sources that is one.
static inline uint64_t from_double(double value, uint64_t first, uint64_t second, uint64_t third) {
    uint64_t nan = nan_of(first, nan_of(second, nan_of(third, DOUBLE_INVALID)));
    return value == value ? bits_of_double(value) : nan;
}

static inline uint32_t flushed(uint64_t bits) {
    uint32_t low = (uint32_t)bits;
    return low & 0x7F800000 ? low : low & 0x80000000;
}

// `a_wins` matters only between two different numbers, and `tie` between two equal ones.
static inline uint32_t extreme(uint32_t a, uint32_t b, bool a_wins, uint32_t tie) {
    uint32_t winner = a_wins | (as_float(b) != as_float(b)) ? a : b;
    return from_float(as_float(as_float(a) == as_float(b) ? tie : winner));
}

static inline uint64_t extreme64(uint64_t a, uint64_t b, bool a_wins, uint64_t tie) {
    uint64_t winner = choose(a_wins | (as_double(b) != as_double(b)), a, b);
    return from_double(as_double(choose(as_double(a) == as_double(b), tie, winner)), b, a, 0);
}

// A product of floats is exact in a double, and Knuth's two-sum gives what the addition lost. So it
// is known whether the nearest float lies above the true value.
static inline uint32_t multiply_add_down(double a, double b, double c) {
    double product = a * b, sum = product + c, part = sum - product;
    double lost = (product - (sum - part)) + (c - part), nearest = (float)sum;
    uint64_t is_above = (nearest > sum) | ((nearest == sum) & (lost < 0));
    uint64_t bits = from_float((float)sum), step = choose(bits >> 31, 1, UINT64_MAX);
    uint64_t zero = (bits_of_double(product) | bits_of_double(c)) >> 63 << 31;
    return (uint32_t)choose(sum == 0, zero, bits + (step & -is_above));
}

static inline uint32_t saturated(float x) {
    return (uint32_t)choose(x > 0, bits_of_float(x < 1 ? x : 1), 0);
}

// expf is made of these three.
FAST(saturate_f32, saturated(as_float(A)))
FAST(multiply_add_down_f32, multiply_add_down(as_float(A), as_float(B), as_float(C)))
FAST(exponential_ftz_f32, flushed(from_float((float)power_of_two(as_float(A)))))

FAST(add_f32, from_float(as_float(A) + as_float(B)))
FAST(add_ftz_f32, flushed(from_float(as_float(flushed(A)) + as_float(flushed(B)))))
FAST(subtract_f32, from_float(as_float(A) - as_float(B)))
FAST(multiply_f32, from_float(as_float(A) * as_float(B)))
FAST(multiply_add_f32, from_float(fmaf(as_float(A), as_float(B), as_float(C))))
FAST(divide_f32, from_float(as_float(A) / as_float(B)))
FAST(reciprocal_f32, from_float(1 / as_float(A)))
FAST(square_root_f32, from_float(sqrtf(as_float(A))))
FAST(negate_f32, from_float(-as_float(A)))
FAST(absolute_f32, from_float(fabsf(as_float(A))))
FAST(minimum_f32, extreme(A, B, as_float(A) < as_float(B), A | B))
FAST(maximum_f32, extreme(A, B, as_float(A) > as_float(B), (A & B)))
FAST(s32_to_f32, bits_of_float((float)(int32_t)A))
FAST(u32_to_f32, bits_of_float((float)(uint32_t)A))

FAST(add_f64, from_double(as_double(A) + as_double(B), B, A, 0))
FAST(subtract_f64, from_double(as_double(A) - as_double(B), B, A, 0))
FAST(multiply_f64, from_double(as_double(A) * as_double(B), B, A, 0))
FAST(multiply_add_f64, from_double(fma(as_double(A), as_double(B), as_double(C)), B, C, A))
FAST(divide_f64, from_double(as_double(A) / as_double(B), A, B, 0))
FAST(square_root_f64, from_double(sqrt(as_double(A)), A, 0, 0))
FAST(minimum_f64, extreme64(A, B, as_double(A) < as_double(B), A | B))
FAST(maximum_f64, extreme64(A, B, as_double(A) > as_double(B), (A & B)))
// x86-64 and Arm convert a NaN as the GPU does: they quiet it, and keep the top of its payload.
FAST(f32_to_f64, bits_of_double(as_float(A)))
FAST(f64_to_f32, bits_of_float((float)as_double(A)))
FAST(s32_to_f64, bits_of_double((int32_t)A))
FAST(u32_to_f64, bits_of_double((uint32_t)A))

const FastForm FAST_FLOAT_FORMS[] = {
    FAST_FORM("cvt sat f32 f32", saturate_f32),
    FAST_FORM("fma rm f32", multiply_add_down_f32),
    FAST_FORM("ex2 approx ftz f32", exponential_ftz_f32),
    FAST_FORM("add [rn] f32", add_f32),
    FAST_FORM("add [rn] ftz f32", add_ftz_f32),
    FAST_FORM("sub [rn] f32", subtract_f32),
    FAST_FORM("mul [rn] f32", multiply_f32),
    FAST_FORM("fma rn f32", multiply_add_f32),
    FAST_FORM("div rn f32", divide_f32),
    FAST_FORM("rcp rn f32", reciprocal_f32),
    FAST_FORM("sqrt rn f32", square_root_f32),
    FAST_FORM("neg f32", negate_f32),
    FAST_FORM("abs f32", absolute_f32),
    FAST_FORM("min f32", minimum_f32),
    FAST_FORM("max f32", maximum_f32),
    FAST_FORM("cvt rn f32 s32", s32_to_f32),
    FAST_FORM("cvt rn f32 u32", u32_to_f32),
    FAST_FORM("add [rn] f64", add_f64),
    FAST_FORM("sub [rn] f64", subtract_f64),
    FAST_FORM("mul [rn] f64", multiply_f64),
    FAST_FORM("fma rn f64", multiply_add_f64),
    FAST_FORM("div rn f64", divide_f64),
    FAST_FORM("sqrt rn f64", square_root_f64),
    FAST_FORM("min f64", minimum_f64),
    FAST_FORM("max f64", maximum_f64),
    FAST_FORM("cvt f64 f32", f32_to_f64),
    FAST_FORM("cvt rn f32 f64", f64_to_f32),
    FAST_FORM("cvt rn f64 s32", s32_to_f64),
    FAST_FORM("cvt rn f64 u32", u32_to_f64),
    {0},
};
