#include "sim/checks/counters.h"

#include <stdlib.h>

void profile_free(Sim *sim) {
    if (!sim->profile) return;
    free(sim->profile->by_site);
    free(sim->profile->file_ran);
    free(sim->profile);
}

static Counters *counters_at(const Run *run, const Instruction *instruction) {
    return &run->sim->profile->by_site[location_of(run->module, instruction)->site];
}

static void raise_to(uint64_t *counter, uint64_t value) {
    if (value > *counter) *counter = value;
}

static void on_run_begins(Run *run) {
    profile_free(run->sim);
    run->sim->profile = allocate_zeroed(1, sizeof(struct Profile));
    *run->sim->profile =
        (struct Profile){run->module,
                         run->kernel->function,
                         *run->launch,
                         run->kernel->static_shared_bytes + run->launch->shared_bytes,
                         allocate_zeroed(run->module->sites.count, sizeof(Counters)),
                         allocate_zeroed(run->module->files.count, sizeof(bool))};
}

static void on_run_ends(Run *run) {
    struct Profile *profile = run->sim->profile;
    const Location *locations = run->module->locations.items;
    for (uint32_t i = 0; i < run->module->locations.count; i++) {
        const Tally *tally = &run->tallies[i];
        if (!tally->instructions) continue;
        Counters *counters = &profile->by_site[locations[i].site];
        counters->instructions += tally->instructions;
        counters->busy_lanes += tally->busy_lanes;
        counters->idle_lanes += tally->all_lanes - tally->busy_lanes;
        for (uint32_t at = i; at; at = locations[at].inlined_at)
            profile->file_ran[locations[at].file] = true;
    }
}

static void on_block_begins(Block *block) {
    if (!block->run->sim->input_size) return;
    for (uint32_t i = 0; i < block->warp_count; i++)
        memset(block->warps[i].input_bytes, 0, sizeof block->warps[i].input_bytes);
}

static void count_shared(Counters *counters, const Access *access, bool is_load) {
    BankUse use = bank_use(access);
    *(is_load ? &counters->shared_loads : &counters->shared_stores) += 1;
    *(is_load ? &counters->shared_load_wavefronts : &counters->shared_store_wavefronts) +=
        use.wavefronts;
    counters->shared_conflicts += use.wavefronts - use.fewest;
    raise_to(&counters->worst_bank_conflict, conflict_ways(use));
}

static void count_input(Counters *counters, const Access *access, uint32_t sectors,
                        uint32_t bytes) {
    counters->input_loads++;
    counters->input_sectors += sectors;
    counters->input_bytes += bytes;
    if (access->size == 16) counters->input_wide_bytes += bytes;
    FOR_LANES (lane, access->lanes) {
        uint64_t *read = &access->warp->input_bytes[lane];
        counters->input_threads += *read == 0;
        raise_to(&counters->most_input_bytes_per_thread, *read += access->size);
    }
}

static void count_global(Counters *counters, const Access *access, bool is_load) {
    uint32_t sectors = sector_count(access), bytes = lane_count(access->lanes) * access->size;
    *(is_load ? &counters->global_loads : &counters->global_stores) += 1;
    *(is_load ? &counters->global_load_sectors : &counters->global_store_sectors) += sectors;
    *(is_load ? &counters->global_load_bytes : &counters->global_store_bytes) += bytes;
    if (is_load && access->is_input) count_input(counters, access, sectors, bytes);
}

static void on_access(Access *access) {
    bool is_shared = access->array.space == SPACE_SHARED;
    if (!is_shared && access->array.space != SPACE_GLOBAL) return;
    Counters *counters = counters_at(access->warp->run, access->instruction);
    if (access->instruction->op == OP_ATOMIC)
        *(is_shared ? &counters->shared_atomics : &counters->global_atomics) +=
            lane_count(access->lanes);
    else
        (is_shared ? count_shared : count_global)(counters, access,
                                                  access->instruction->op == OP_LOAD);
}

static void on_fence(Warp *warp, const Instruction *instruction, LaneMask lanes) {
    (void)lanes;
    counters_at(warp->run, instruction)->fences++;
}

static void on_barrier(Block *block, int number) {
    counters_at(block->run, block->barriers[number].first.instruction)->barriers++;
}

static void on_collective(Collective *done) {
    Counters *counters = counters_at(done->warp->run, done->instruction);
    counters->warp_barriers += done->instruction->op == OP_WARP_BARRIER;
    counters->shuffles += done->instruction->op == OP_SHUFFLE;
    counters->warp_reductions += done->instruction->op == OP_WARP_REDUCE;
}

const Observer COUNTERS = {.run_begins = on_run_begins,
                           .run_ends = on_run_ends,
                           .block_begins = on_block_begins,
                           .access = on_access,
                           .fence = on_fence,
                           .barrier = on_barrier,
                           .collective = on_collective};
