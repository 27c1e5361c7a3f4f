// Loops that the compiler can vectorise, for the instructions that programs spend their time in.
// Each gives the same bits as its form, which the tests check.
#pragma once

#include "sim/arithmetic/form.h"

typedef void LaneLoop(const Arithmetic *op, const Rows *rows);

// One loop compiled twice: for any processor, and for one with wide vectors.
typedef struct {
    const char *syntax;
    LaneLoop *portable, *wide;
    LaneTest *portable_test, *wide_test;  // of a comparison
} FastForm;

// Each table ends with an empty row.
extern const FastForm FAST_INTEGER_FORMS[], FAST_FLOAT_FORMS[], FAST_HALF_FORMS[],
    FAST_COMPARE_FORMS[];

bool host_has_wide_vectors(void);
// NULL if there is none.
LaneLoop *fast_loop(const Mnemonic *mnemonic, bool wide);
LaneTest *fast_test(const Mnemonic *mnemonic, bool wide);

#ifdef __x86_64__
#define WIDE_VECTORS __attribute__((target("avx2,fma")))
#else
#define WIDE_VECTORS
#endif

// The body sees one lane's sources as A, B and C, and sets RESULT and perhaps SECOND.
#define A (a[lane])
#define B (b[lane])
#define C (c[lane])
#define RESULT (result[lane])
#define SECOND (second[lane])

// The inner function takes copies, which the loop's stores cannot be thought to change.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define LOOP_FOR(target, name, body)                                                          \
    target static inline void name##_lanes(Arithmetic op, uint64_t *result, uint64_t *second, \
                                           const uint64_t *a, const uint64_t *b,              \
                                           const uint64_t *c) {                               \
        (void)op, (void)second, (void)b, (void)c;                                             \
        FOR_ALL_LANES (lane) body;                                                            \
    }                                                                                         \
    target static void name(const Arithmetic *op, const Rows *rows) {                         \
        name##_lanes(*op, rows->result[0], rows->result[1], rows->source[0], rows->source[1], \
                     rows->source[2]);                                                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define LOOPS(name, body) LOOP_FOR(, name, body) LOOP_FOR(WIDE_VECTORS, name##_wide, body)
#define FAST(name, expression) LOOPS(name, RESULT = (expression))
#define FAST_FORM(syntax, name) \
    { syntax, name, name##_wide, NULL, NULL }

// Values stay 64 bits wide throughout, which spares the vector code from repacking lanes.
static inline uint64_t u16(uint64_t value) {
    return extend_bits(value, 16, false);
}

static inline uint64_t s16(uint64_t value) {
    return extend_bits(value, 16, true);
}

static inline uint64_t u32(uint64_t value) {
    return extend_bits(value, 32, false);
}

static inline uint64_t s32(uint64_t value) {
    return extend_bits(value, 32, true);
}

// `condition` is 0 or 1.
static inline uint64_t choose(uint64_t condition, uint64_t if_true, uint64_t if_false) {
    return if_false ^ ((if_true ^ if_false) & -condition);
}
