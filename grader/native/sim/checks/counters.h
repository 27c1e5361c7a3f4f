// The latest launch's counters, in all and by source line.
#pragma once

#include "sim/checks/checks.h"

// clang-format off
#define COUNTER_LIST(X) \
    X(instructions) X(busy_lanes) X(idle_lanes) \
    X(shared_loads) X(shared_stores) X(shared_load_wavefronts) X(shared_store_wavefronts) \
    X(shared_conflicts) X(worst_bank_conflict) \
    X(global_loads) X(global_stores) X(global_load_sectors) X(global_store_sectors) \
    X(global_load_bytes) X(global_store_bytes) X(global_atomics) X(shared_atomics) \
    X(barriers) X(warp_barriers) X(shuffles) X(warp_reductions) X(fences) \
    X(input_loads) X(input_sectors) X(input_bytes) X(input_wide_bytes) X(input_threads) \
    X(most_input_bytes_per_thread)
// clang-format on

typedef struct {
#define DECLARE(name) uint64_t name;
    COUNTER_LIST(DECLARE)
#undef DECLARE
} Counters;

struct Profile {
    const Module *module;
    const Function *function;
    Launch launch;
    uint64_t shared_bytes;
    Counters *by_site;
    bool *file_ran;
};

void profile_free(Sim *sim);

// banks.c
typedef struct {
    uint32_t wavefronts, fewest;
} BankUse;

BankUse bank_use(const Access *access);
uint32_t sector_count(const Access *access);

static inline uint32_t conflict_ways(BankUse use) {
    return (use.wavefronts + use.fewest - 1) / use.fewest;
}
