// Fast loops for integer arithmetic, logic, shifts and moves.
#include "sim/arithmetic/fast.h"
#include "sim/arithmetic/real.h"

static inline uint64_t shift_left(uint64_t value, uint64_t distance) {
    return value << distance % 64 & -(uint64_t)(u32(distance) / 64 == 0);
}

static inline uint64_t shift_right(uint64_t value, uint64_t distance) {
    return value >> distance % 64 & -(uint64_t)(u32(distance) / 64 == 0);
}

static inline uint64_t shift_right_signed(uint64_t value, uint64_t distance) {
    uint64_t sign = -(value >> 63);
    return shift_right(value ^ sign, distance) ^ sign;
}

// Vector units have no 64-bit product, so this says that 32 bits will do.
static inline uint32_t product32(uint64_t x, uint64_t y) {
    return (uint32_t)x * (uint32_t)y;
}

// Processors divide doubles several at a time, and a double holds any 32-bit quotient. Adding
// 2^52 leaves a whole number in the low bits, which converts both ways without leaving the vector.
static inline uint64_t divide32(uint64_t dividend, uint64_t divisor) {
    const double offset = 0x1p52;
    double exact = (as_double(bits_of_double(offset) | dividend) - offset) /
                   (as_double(bits_of_double(offset) | divisor) - offset);
    uint64_t nearest = u32(bits_of_double(exact + offset));
    return nearest - ((dividend - nearest * divisor) >> 63);
}

static inline uint64_t quotient32(uint64_t dividend, uint64_t divisor) {
    return choose(divisor == 0, DIVIDED_BY_ZERO, divide32(dividend, divisor));
}

static inline uint64_t remainder32(uint64_t dividend, uint64_t divisor) {
    return choose(divisor == 0, DIVIDED_BY_ZERO, dividend - divide32(dividend, divisor) * divisor);
}

static inline uint64_t magnitude(uint64_t value) {
    return choose(value >> 63, -value, value);
}

static inline uint64_t signed_quotient32(uint64_t dividend, uint64_t divisor) {
    uint64_t quotient = quotient32(magnitude(dividend), magnitude(divisor));
    return choose((dividend ^ divisor) >> 63 & (divisor != 0), -quotient, quotient);
}

static inline uint64_t signed_remainder32(uint64_t dividend, uint64_t divisor) {
    uint64_t rest = remainder32(magnitude(dividend), magnitude(divisor));
    return choose(dividend >> 63 & (divisor != 0), -rest, rest);
}

static inline uint64_t signed_min(uint64_t x, uint64_t y) {
    return (int64_t)x < (int64_t)y ? x : y;
}

static inline uint64_t signed_max(uint64_t x, uint64_t y) {
    return (int64_t)x > (int64_t)y ? x : y;
}

// The low bits of these results depend only on the low bits of their sources.
#define WRAPPING(name, expression)    \
    FAST(name##_u32, u32(expression)) \
    FAST(name##_s32, s32(expression)) \
    FAST(name##_64, expression)       \
    FAST(name##_any, extend(expression, op.to))
#define WRAPPING_FORMS(syntax, name)                                                    \
    FAST_FORM(syntax " b32|u32|f32", name##_u32), FAST_FORM(syntax " s32", name##_s32), \
        FAST_FORM(syntax " b64|u64|s64|f64", name##_64),                                \
        FAST_FORM(syntax " pred|b16|u16|s16", name##_any)
// Floats have an add, a sub and a neg of their own.
#define INTEGER_ONLY_FORMS(syntax, name)                                        \
    FAST_FORM(syntax " u32", name##_u32), FAST_FORM(syntax " s32", name##_s32), \
        FAST_FORM(syntax " u64|s64", name##_64), FAST_FORM(syntax " u16|s16", name##_any)

WRAPPING(move, A)
WRAPPING(select, choose(C & 1, A, B))
WRAPPING(both, (A & B))
WRAPPING(either, A | B)
WRAPPING(differing, A ^ B)
WRAPPING(invert, ~A)
WRAPPING(shift_left, shift_left(A, B))
WRAPPING(add, A + B)
WRAPPING(subtract, A - B)
WRAPPING(negate, -A)

FAST(multiply_u32, product32(A, B))
FAST(multiply_s32, (int32_t)product32(A, B))
FAST(multiply_add_u32, product32(A, B) + (uint32_t)C)
FAST(multiply_add_s32, (int32_t)(product32(A, B) + (uint32_t)C))
FAST(multiply_64, (A * B))
FAST(multiply_add_64, (A * B + C))
FAST(multiply_any, extend((A * B), op.to))
FAST(multiply_add_any, extend((A * B + C), op.to))
FAST(multiply_wide_u32, u32(A) * u32(B))
FAST(multiply_wide_s32, s32(A) * s32(B))
FAST(multiply_add_wide_u32, u32(A) * u32(B) + C)
FAST(multiply_add_wide_s32, s32(A) * s32(B) + C)
FAST(multiply_high_u32, u32(A) * u32(B) >> 32)
FAST(multiply_high_s32, s32(s32(A) * s32(B) >> 32))
FAST(shift_right_u32, shift_right(u32(A), B))
FAST(shift_right_s32, shift_right_signed(s32(A), B))
FAST(shift_right_u64, shift_right(A, B))
FAST(shift_right_s64, shift_right_signed(A, B))
FAST(quotient_u32, u32(quotient32(u32(A), u32(B))))
FAST(quotient_s32, s32(signed_quotient32(s32(A), s32(B))))
FAST(any_remainder_u32, u32(remainder32(u32(A), u32(B))))
FAST(any_remainder_s32, signed_remainder32(s32(A), s32(B)))
FAST(quotient_u64, B ? A / B : DIVIDED_BY_ZERO)
FAST(remainder_u64, B ? A % B : DIVIDED_BY_ZERO)
FAST(multiply_high_u64, (uint64_t)((Uint128)A *B >> 64))
FAST(absolute_s32, s32(magnitude(s32(A))))
FAST(minimum_u32, signed_min(u32(A), u32(B)))
FAST(minimum_s32, signed_min(s32(A), s32(B)))
FAST(minimum_u64, A < B ? A : B)
FAST(minimum_s64, signed_min(A, B))
FAST(maximum_u32, signed_max(u32(A), u32(B)))
FAST(maximum_s32, signed_max(s32(A), s32(B)))
FAST(maximum_u64, A > B ? A : B)
FAST(maximum_s64, signed_max(A, B))
FAST(convert, extend(extend(A, op.from[0]), op.to))
FAST(low_bits_of, u32(A &(B - 1)))

// Trees take remainders by powers of two, and those need no division.
ALWAYS_INLINE bool is_masking_enough(const Rows *rows) {
    const uint64_t *a = rows->source[0], *b = rows->source[1];
    uint64_t obstacles = 0;
    FOR_ALL_LANES (lane) obstacles |= (B & (B - 1)) | ((A | B | (B - 1)) & 1U << 31);
    return !u32(obstacles);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define REMAINDER_FOR(target, name, version)                                              \
    target static void name##version(const Arithmetic *op, const Rows *rows) {            \
        (is_masking_enough(rows) ? low_bits_of##version : any_##name##version)(op, rows); \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define REMAINDER(name) REMAINDER_FOR(, name, ) REMAINDER_FOR(WIDE_VECTORS, name, _wide)

REMAINDER(remainder_u32)
REMAINDER(remainder_s32)

const FastForm FAST_INTEGER_FORMS[] = {
    WRAPPING_FORMS("mov", move),
    WRAPPING_FORMS("selp", select),
    WRAPPING_FORMS("and", both),
    WRAPPING_FORMS("or", either),
    WRAPPING_FORMS("xor", differing),
    WRAPPING_FORMS("not", invert),
    WRAPPING_FORMS("shl", shift_left),
    WRAPPING_FORMS("mul lo", multiply),
    WRAPPING_FORMS("mad lo", multiply_add),
    INTEGER_ONLY_FORMS("add", add),
    INTEGER_ONLY_FORMS("sub", subtract),
    INTEGER_ONLY_FORMS("neg", negate),
    FAST_FORM("mul wide u32", multiply_wide_u32),
    FAST_FORM("mul wide s32", multiply_wide_s32),
    FAST_FORM("mad wide u32", multiply_add_wide_u32),
    FAST_FORM("mad wide s32", multiply_add_wide_s32),
    FAST_FORM("mul hi u32", multiply_high_u32),
    FAST_FORM("mul hi s32", multiply_high_s32),
    FAST_FORM("shr b32|u32", shift_right_u32),
    FAST_FORM("shr s32", shift_right_s32),
    FAST_FORM("shr b64|u64", shift_right_u64),
    FAST_FORM("shr s64", shift_right_s64),
    FAST_FORM("div u32", quotient_u32),
    FAST_FORM("div s32", quotient_s32),
    FAST_FORM("rem u32", remainder_u32),
    FAST_FORM("rem s32", remainder_s32),
    FAST_FORM("div u64", quotient_u64),
    FAST_FORM("rem u64", remainder_u64),
    FAST_FORM("mul hi u64", multiply_high_u64),
    FAST_FORM("abs s32", absolute_s32),
    FAST_FORM("min u32", minimum_u32),
    FAST_FORM("min s32", minimum_s32),
    FAST_FORM("min u64", minimum_u64),
    FAST_FORM("min s64", minimum_s64),
    FAST_FORM("max u32", maximum_u32),
    FAST_FORM("max s32", maximum_s32),
    FAST_FORM("max u64", maximum_u64),
    FAST_FORM("max s64", maximum_s64),
    FAST_FORM("cvt u32 u32|s32|u64|s64", move_u32),
    FAST_FORM("cvt u64|s64 u32", move_u32),
    FAST_FORM("cvt u64|s64 s32", move_s32),
    FAST_FORM("cvt u8|s8|" INTEGER_TYPES " u8|s8|" INTEGER_TYPES, convert),
    {0},
};
