// The video instructions that CUB's inline assembly and the SIMD intrinsics use.
#include "sim/arithmetic/form.h"

static uint64_t add_three(const Arithmetic *op, const Sources *in) {
    (void)op;
    return in->a + in->b + in->c;
}

static uint64_t shift_left_add(const Arithmetic *op, const Sources *in) {
    return (in->a << smaller(in->b, op->to.bits)) + in->c;
}

static uint64_t shift_right_add(const Arithmetic *op, const Sources *in) {
    return (in->a >> smaller(in->b, op->to.bits)) + in->c;
}

// Compares a and b in parts of `width` bits. The distances are summed, or else kept in place.
static uint64_t distances(const Sources *in, unsigned width, bool is_summed) {
    uint64_t result = is_summed ? in->c : 0;
    for (unsigned shift = 0; shift < 32; shift += width) {
        uint64_t x = in->a >> shift & low_bits(width);
        uint64_t y = in->b >> shift & low_bits(width);
        result += (x > y ? x - y : y - x) << (is_summed ? 0 : shift);
    }
    return result;
}

#define DISTANCES(name, width, is_summed)                           \
    static uint64_t name(const Arithmetic *op, const Sources *in) { \
        (void)op;                                                   \
        return distances(in, width, is_summed);                     \
    }

DISTANCES(half_distances, 16, false)
DISTANCES(half_distance_sum, 16, true)
DISTANCES(byte_distances, 8, false)
DISTANCES(byte_distance_sum, 8, true)

const Form VIDEO_FORMS[] = {
    {"vadd u32 u32 u32 add", "0=000", add_three, NULL},
    {"vshl u32 u32 u32 clamp add", "0=000", shift_left_add, NULL},
    {"vshr u32 u32 u32 clamp add", "0=000", shift_right_add, NULL},
    {"vabsdiff2 u32 u32 u32", "0=000", half_distances, NULL},
    {"vabsdiff2 u32 u32 u32 add", "0=000", half_distance_sum, NULL},
    {"vabsdiff4 u32 u32 u32", "0=000", byte_distances, NULL},
    {"vabsdiff4 u32 u32 u32 add", "0=000", byte_distance_sum, NULL},
    {0},
};
