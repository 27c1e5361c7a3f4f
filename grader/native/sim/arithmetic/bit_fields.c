// Counting, finding, extracting and rearranging bits.
#include "sim/arithmetic/form.h"

#define NOT_FOUND UINT32_MAX

static unsigned significant_bits(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static uint64_t count_ones(const Arithmetic *op, const Sources *in) {
    (void)op;
    return (uint64_t)__builtin_popcountll(in->a);
}

static uint64_t count_leading_zeros(const Arithmetic *op, const Sources *in) {
    return op->from[0].bits - significant_bits(in->a);
}

// The highest bit that differs from the sign.
static uint64_t find_highest(const Arithmetic *op, const Sources *in) {
    unsigned length = significant_bits(integer_value(in->a, op->from[0]) < 0 ? ~in->a : in->a);
    if (length == 0) return NOT_FOUND;
    return has(op, WITH_SHIFTAMT) ? op->from[0].bits - length : length - 1;
}

// The c-th set bit of a, counting from bit b: upwards, or downwards if c is negative.
static uint64_t find_nth(const Arithmetic *op, const Sources *in) {
    (void)op;
    int64_t offset = (int32_t)in->c;
    if (offset == 0) return in->b < 32 && in->a >> in->b & 1 ? in->b : NOT_FOUND;
    int64_t step = offset > 0 ? 1 : -1;
    for (uint64_t position = in->b; position < 32; position += (uint64_t)step) {
        if (in->a >> position & 1) offset -= step;
        if (offset == 0) return position;
    }
    return NOT_FOUND;
}

static uint64_t reverse(const Arithmetic *op, const Sources *in) {
    uint64_t result = 0;
    for (unsigned bit = 0; bit < op->to.bits; bit++) result = result << 1 | (in->a >> bit & 1);
    return result;
}

static uint64_t field_mask(uint64_t start, uint64_t length) {
    return low_bits(start + length) & ~low_bits(start);
}

static uint64_t extract(const Arithmetic *op, const Sources *in) {
    Int128 shifted = integer_value(in->a, op->to) >> smaller((uint8_t)in->b, 64);
    return extend_bits((uint64_t)shifted, (uint8_t)in->c, is_signed(op->to));
}

static uint64_t insert(const Arithmetic *op, const Sources *in) {
    (void)op;
    uint64_t start = (uint8_t)in->c;
    uint64_t field = field_mask(start, (uint8_t)in->d);
    return (in->b & ~field) | (in->a << start % 64 & field);
}

static uint64_t clamp_or_wrap(const Arithmetic *op, uint64_t count) {
    return has(op, WITH_CLAMP) ? smaller(count, 32) : count % 32;
}

static uint64_t make_mask(const Arithmetic *op, const Sources *in) {
    return field_mask(clamp_or_wrap(op, in->a), clamp_or_wrap(op, in->b));
}

static uint64_t extend_field(const Arithmetic *op, const Sources *in) {
    return extend_bits(in->a, (unsigned)clamp_or_wrap(op, in->b), is_signed(op->to));
}

// Each hex digit of the selector picks one of the eight bytes of b:a, or with 8 added its sign.
static uint64_t pick_bytes(const Sources *in, uint64_t selector) {
    uint64_t bytes = in->b << 32 | in->a;
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++, selector >>= 4) {
        uint64_t byte = bytes >> (8 * (selector & 7)) & UINT8_MAX;
        if (selector & 8) byte = byte >> 7 ? UINT8_MAX : 0;
        result |= byte << (8 * i);
    }
    return result;
}

static uint64_t permute(const Arithmetic *op, const Sources *in) {
    (void)op;
    return pick_bytes(in, in->c);
}

// In the named modes, c chooses among four fixed selectors.
#define PERMUTE_MODE(name, ...)                                     \
    static uint64_t name(const Arithmetic *op, const Sources *in) { \
        static const uint16_t selectors[] = {__VA_ARGS__};          \
        (void)op;                                                   \
        return pick_bytes(in, selectors[in->c % 4]);                \
    }

PERMUTE_MODE(forward_extract, 0x3210, 0x4321, 0x5432, 0x6543)
PERMUTE_MODE(backward_extract, 0x5670, 0x6701, 0x7012, 0x0123)
PERMUTE_MODE(replicate_byte, 0x0000, 0x1111, 0x2222, 0x3333)
PERMUTE_MODE(clamp_left_edge, 0x3210, 0x3211, 0x3222, 0x3333)
PERMUTE_MODE(clamp_right_edge, 0x0000, 0x1110, 0x2210, 0x3210)
PERMUTE_MODE(replicate_half, 0x1010, 0x3232, 0x1010, 0x3232)

const Form BIT_FIELD_FORMS[] = {
    {"popc b32|b64", "u=0", count_ones, NULL},
    {"clz b32|b64", "u=0", count_leading_zeros, NULL},
    {"bfind [shiftamt] u32|u64|s32|s64", "u=0", find_highest, NULL},
    {"fns b32", "0=0uu", find_nth, NULL},
    {"brev b32|b64", "0=0", reverse, NULL},
    {"bfe u32|u64|s32|s64", "0=0uu", extract, NULL},
    {"bfi b32|b64", "0=00uu", insert, NULL},
    {"bmsk clamp|wrap b32", "0=uu", make_mask, NULL},
    {"szext clamp|wrap u32|s32", "0=0u", extend_field, NULL},
    {"prmt b32", "0=000", permute, NULL},
    {"prmt b32 f4e", "0=000", forward_extract, NULL},
    {"prmt b32 b4e", "0=000", backward_extract, NULL},
    {"prmt b32 rc8", "0=000", replicate_byte, NULL},
    {"prmt b32 ecl", "0=000", clamp_left_edge, NULL},
    {"prmt b32 ecr", "0=000", clamp_right_edge, NULL},
    {"prmt b32 rc16", "0=000", replicate_half, NULL},
    {0},
};
