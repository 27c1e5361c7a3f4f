// Fast loops for `setp`.
#include "sim/arithmetic/fast.h"
#include "sim/arithmetic/real.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TEST_FOR(target, name, test)                                                               \
    target static LaneMask name(const Arithmetic *decoded, const uint64_t *a, const uint64_t *b) { \
        const Arithmetic op = *decoded;                                                            \
        (void)op;                                                                                  \
        uint64_t mask = 0;                                                                         \
        FOR_ALL_LANES (lane) mask |= bit_if(test, lane);                                           \
        return (LaneMask)mask;                                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define COMPARISON(name, test)                                  \
    LOOPS(name, (RESULT = (test) ? 1 : 0, SECOND = RESULT ^ 1)) \
    TEST_FOR(, name##_test, test)                               \
    TEST_FOR(WIDE_VECTORS, name##_wide_test, test)
#define COMPARISON_FORM(syntax, name) \
    { syntax, name, name##_wide, name##_test, name##_wide_test }

#define INTEGER_COMPARISONS(name, x, y) \
    COMPARISON(name##_eq, (x) == (y))   \
    COMPARISON(name##_ne, (x) != (y))   \
    COMPARISON(name##_lt, (x) < (y))    \
    COMPARISON(name##_le, (x) <= (y))   \
    COMPARISON(name##_gt, (x) > (y))    \
    COMPARISON(name##_ge, (x) >= (y))

#define INTEGER_COMPARISON_FORMS(types, name)                                                   \
    COMPARISON_FORM("setp eq " types, name##_eq), COMPARISON_FORM("setp ne " types, name##_ne), \
        COMPARISON_FORM("setp lt|lo " types, name##_lt),                                        \
        COMPARISON_FORM("setp le|ls " types, name##_le),                                        \
        COMPARISON_FORM("setp gt|hi " types, name##_gt),                                        \
        COMPARISON_FORM("setp ge|hs " types, name##_ge)

// Vector units compare only signed numbers, so narrow ones of either kind are compared as such.
INTEGER_COMPARISONS(u16, (int64_t)u16(A), (int64_t)u16(B))
INTEGER_COMPARISONS(s16, (int64_t)s16(A), (int64_t)s16(B))
INTEGER_COMPARISONS(u32, (int64_t)u32(A), (int64_t)u32(B))
INTEGER_COMPARISONS(s32, (int64_t)(A << 32), (int64_t)(B << 32))
INTEGER_COMPARISONS(u64, A, B)
INTEGER_COMPARISONS(s64, (int64_t)A, (int64_t)B)

static inline bool is_accepted(double x, double y, uint64_t accepts) {
    uint64_t ordered =
        (x < y ? IS_LESS : 0U) | (x == y ? IS_EQUAL : 0U) | (x > y ? IS_GREATER : 0U);
    return (choose(ordered == 0, IS_UNORDERED, ordered) & accepts) != 0;
}

COMPARISON(compare_f32, is_accepted(as_float(A), as_float(B), op.modifiers.accepts))
COMPARISON(compare_f64, is_accepted(as_double(A), as_double(B), op.modifiers.accepts))

const FastForm FAST_COMPARE_FORMS[] = {
    INTEGER_COMPARISON_FORMS("s32", s32),
    INTEGER_COMPARISON_FORMS("b32|u32", u32),
    INTEGER_COMPARISON_FORMS("s64", s64),
    INTEGER_COMPARISON_FORMS("b64|u64", u64),
    INTEGER_COMPARISON_FORMS("s16", s16),
    INTEGER_COMPARISON_FORMS("b16|u16", u16),
    COMPARISON_FORM("setp " FLOAT_ORDER " f32", compare_f32),
    COMPARISON_FORM("setp " FLOAT_ORDER " f64", compare_f64),
    {0},
};
