// Moves, bitwise logic and shifts.
#include "sim/arithmetic/form.h"

// These need nothing from the instruction but its sources.
#define BITWISE(name, expression)                                   \
    static uint64_t name(const Arithmetic *op, const Sources *in) { \
        (void)op;                                                   \
        return expression;                                          \
    }

BITWISE(move, in->a)
BITWISE(both, (in->a & in->b))
BITWISE(either, in->a | in->b)
BITWISE(differing, in->a ^ in->b)
BITWISE(invert, ~in->a)
BITWISE(is_zero, in->a == 0)
BITWISE(shift_left, in->b < 64 ? in->a << in->b : 0)

// Bit 4a + 2b + c of the table d is the answer for those three input bits.
static uint64_t look_up(const Arithmetic *op, const Sources *in) {
    (void)op;
    uint64_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (in->d >> row & 1)
            result |= (row & 4 ? in->a : ~in->a) & (row & 2 ? in->b : ~in->b) &
                      (row & 1 ? in->c : ~in->c);
    return result;
}

static uint64_t shift_right(const Arithmetic *op, const Sources *in) {
    return (uint64_t)(integer_value(in->a, op->to) >> smaller(in->b, 64));
}

static uint64_t funnel_distance(const Arithmetic *op, const Sources *in) {
    return has(op, WITH_CLAMP) ? smaller(in->c, 32) : in->c % 32;
}

static uint64_t funnel_left(const Arithmetic *op, const Sources *in) {
    return (in->b << 32 | in->a) << funnel_distance(op, in) >> 32;
}

static uint64_t funnel_right(const Arithmetic *op, const Sources *in) {
    return (in->b << 32 | in->a) >> funnel_distance(op, in);
}

const Form LOGIC_FORMS[] = {
    {"mov pred|" REGISTER_TYPES, "0=0", move, NULL},
    {"and pred|" BIT_TYPES, "0=00", both, NULL},
    {"or pred|" BIT_TYPES, "0=00", either, NULL},
    {"xor pred|" BIT_TYPES, "0=00", differing, NULL},
    {"not pred|" BIT_TYPES, "0=0", invert, NULL},
    {"cnot " BIT_TYPES, "0=0", is_zero, NULL},
    {"lop3 b32", "0=000i", look_up, NULL},
    {"shl " BIT_TYPES, "0=0u", shift_left, NULL},
    {"shr " BIT_TYPES "|" INTEGER_TYPES, "0=0u", shift_right, NULL},
    {"shf l clamp|wrap b32", "0=00u", funnel_left, NULL},
    {"shf r clamp|wrap b32", "0=00u", funnel_right, NULL},
    {0},
};
