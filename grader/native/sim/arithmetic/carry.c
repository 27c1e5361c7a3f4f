// Extended-precision integers: sums that take and leave a carry.
#include "sim/arithmetic/form.h"

static Uint128 sum_with_carry(const Arithmetic *op, uint64_t x, uint64_t y, uint64_t carry) {
    uint64_t mask = low_bits(op->to.bits);
    return (Uint128)(x & mask) + (y & mask) + carry;
}

static Uint128 full_sum(const Arithmetic *op, const Sources *in) {
    return sum_with_carry(op, in->a, in->b, in->carry);
}

// The GPU subtracts by adding ~b + 1, so after a subtraction a set carry means "no borrow".
static Uint128 full_difference(const Arithmetic *op, const Sources *in) {
    return sum_with_carry(op, in->a, ~in->b, op->reads_carry ? in->carry : 1);
}

static Uint128 full_multiply_add(const Arithmetic *op, const Sources *in) {
    return sum_with_carry(op, integer_multiply(op, in), in->c, in->carry);
}

#define SPLIT_INTO(value, carry, full)                               \
    static uint64_t value(const Arithmetic *op, const Sources *in) { \
        return (uint64_t)full(op, in);                               \
    }                                                                \
    static uint64_t carry(const Arithmetic *op, const Sources *in) { \
        return (uint64_t)(full(op, in) >> op->to.bits);              \
    }

SPLIT_INTO(add, add_carry, full_sum)
SPLIT_INTO(subtract, subtract_carry, full_difference)
SPLIT_INTO(multiply_add, multiply_add_carry, full_multiply_add)

#define CARRY_TYPES "u32|u64|s32|s64"

const Form CARRY_FORMS[] = {
    {"add cc " CARRY_TYPES, "0=00", add, add_carry},
    {"addc [cc] " CARRY_TYPES, "0=00c", add, add_carry},
    {"sub cc " CARRY_TYPES, "0=00", subtract, subtract_carry},
    {"subc [cc] " CARRY_TYPES, "0=00c", subtract, subtract_carry},
    {"mad lo|hi cc " CARRY_TYPES, "0=000", multiply_add, multiply_add_carry},
    {"madc lo|hi [cc] " CARRY_TYPES, "0=000c", multiply_add, multiply_add_carry},
    {0},
};
