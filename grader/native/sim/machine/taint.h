// Why a value cannot be trusted, and which of its bits. Observers give taints out, and the machine
// carries them along with the values, through registers and memory. 0 is a value that is sound.
#pragma once

#include "base/standard.h"

// The high half is a cause: a number that means something to the observer that made it. Where two
// meet, the greater is the worse and is kept. The low half has a 1 for each bit that is in doubt.
typedef unsigned __int128 Taint __attribute__((aligned(8)));

enum {
    CAUSE_BITS = 24,
    // Copying a struct also copies its unwritten padding, which is no bug. So an unwritten value's
    // cause gets this bit only when something is computed from it.
    CAUSE_COMPUTED = 1 << 20,
};

static inline uint32_t cause_of_taint(Taint taint) {
    return (uint32_t)(taint >> 64);
}

static inline uint64_t tainted_bits(Taint taint) {
    return (uint64_t)taint;
}

static inline Taint make_taint(uint32_t cause, uint64_t bits) {
    return cause && bits ? (Taint)cause << 64 | bits : 0;
}

static inline Taint with_bits(Taint taint, uint64_t bits) {
    return make_taint(cause_of_taint(taint), bits);
}

static inline bool is_computed(Taint taint) {
    return cause_of_taint(taint) & CAUSE_COMPUTED;
}

static inline Taint computed_from(Taint taint) {
    return taint ? make_taint(cause_of_taint(taint) | CAUSE_COMPUTED, UINT64_MAX) : 0;
}

static inline Taint worse_taint(Taint a, Taint b) {
    return (a > b ? a : b) | tainted_bits(a | b);
}
