// SplitMix64: small, seedable, and the same on every machine.
#pragma once

#include "base/standard.h"

static inline uint64_t random_mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9ULL;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBULL;
    return bits ^ (bits >> 31);
}

static inline uint64_t random_next(uint64_t *state) {
    return random_mix(*state += 0x9E3779B97F4A7C15ULL);
}
