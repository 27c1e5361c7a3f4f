// Chooses what runs next. Races are found from the missing order, whichever schedule is used, so
// the usual one favours speed: a block runs alone until it ends or waits for another.
#include "base/random.h"
#include "sim/machine/machine.h"

enum { WARP_TURN = 4096, SHORT_WARP_TURN = 8, BLOCK_TURN = 1 << 18 };

typedef struct {
    Run *run;
    Schedule schedule;
    uint32_t started;                        // blocks of the grid, so far
    uint32_t resident_count, created_count;  // in `blocks`
    Block **blocks;                          // the resident ones, then those ready for reuse
    uint32_t *order;                         // of the current wave of blocks
} Scheduler;

static bool interleaves(const Scheduler *scheduler) {
    return scheduler->schedule == SCHEDULE_INTERLEAVED ||
           scheduler->schedule == SCHEDULE_SPLIT_WARPS;
}

// Blocks are shuffled only within a wave that could be resident at once. Like hardware, that lets
// a block wait for an earlier one.
static uint32_t next_block_id(Scheduler *scheduler) {
    Run *run = scheduler->run;
    uint32_t turn = scheduler->started++, place = turn % scheduler->run->resident_limit,
             left = run->block_count - turn;
    if (scheduler->schedule == SCHEDULE_FORWARD) return turn;
    if (scheduler->schedule == SCHEDULE_BACKWARD) return left - 1;
    for (uint32_t i = 0; place == 0 && i < scheduler->run->resident_limit && i < left; i++) {
        uint32_t other = random_next(&run->random) % (i + 1);
        scheduler->order[i] = scheduler->order[other];
        scheduler->order[other] = turn + i;
    }
    return scheduler->order[place];
}

static bool admit_block(Scheduler *scheduler) {
    if (scheduler->started == scheduler->run->block_count ||
        scheduler->resident_count == scheduler->run->resident_limit)
        return false;
    uint32_t slot = scheduler->resident_count;
    if (slot == scheduler->created_count)
        scheduler->blocks[scheduler->created_count++] = block_create(scheduler->run, slot);
    block_start(scheduler->blocks[scheduler->resident_count++], next_block_id(scheduler));
    return true;
}

static LaneMask ready_lanes(const Warp *warp) {
    return warp->alive & ~warp->waiting;
}

// Returns whether the warp ended its turn by polling.
ALWAYS_INLINE bool give_warp_a_turn(const Scheduler *scheduler, Warp *warp) {
    uint64_t *random = &scheduler->run->random;
    if (scheduler->schedule == SCHEDULE_SPLIT_WARPS) warp->yielded |= (LaneMask)random_next(random);
    if (!(ready_lanes(warp) & ~warp->yielded)) warp->yielded = 0;
    LaneMask held_back = warp->yielded;
    warp->polls.in_this_turn = false;
    warp_run(warp, interleaves(scheduler) ? 1 + random_next(random) % SHORT_WARP_TURN : WARP_TURN);
    if (!warp->yielded && !ready_lanes(warp)) return false;  // it waits at a barrier, or has ended
    LaneMask polling = warp->yielded & ~held_back;
    bool ran_out_of_turn = ready_lanes(warp) & ~warp->yielded;
    // Lanes that were still watching memory may be waiting for the rest of their own warp.
    warp->yielded = ran_out_of_turn ? polling | (warp->polls.in_this_turn ? warp->active : 0) : 0;
    return polling;
}

static void unblock(Block *block) {
    for (uint32_t index = 0; index < block->warp_count; index++)
        if (abandon_meeting(&block->warps[index])) return;
    EMIT(block->run->machine, stalled, block, STALL_BARRIERS);
    block->run->status = DEVICE_TIMEOUT;
}

// Gives each warp one turn. Returns whether any is polling.
static bool run_round(const Scheduler *scheduler, Block *block) {
    Run *run = scheduler->run;
    bool in_order = scheduler->schedule == SCHEDULE_FORWARD,
         reversed = scheduler->schedule == SCHEDULE_BACKWARD;
    uint32_t count = block->warp_count,
             first = in_order || reversed ? 0 : random_next(&run->random) % count;
    Warp *last = &block->warps[count - 1], *next = reversed ? last : &block->warps[first];
    bool any_ready = false, any_polling = false;
    for (uint32_t i = 0; i < count && !run->status; i++) {
        Warp *warp = next;
        next = reversed ? warp - (i + 1 < count) : warp == last ? block->warps : warp + 1;
        if (!ready_lanes(warp)) continue;
        any_ready = true;
        any_polling |= give_warp_a_turn(scheduler, warp);
    }
    if (!any_ready && !run->status) unblock(block);
    if (is_out_of_steps(run) && !run->status) {
        EMIT(block->run->machine, stalled, block, STALL_STEP_LIMIT);
        run->status = DEVICE_TIMEOUT;
    }
    return any_polling;
}

static void give_block_a_turn(const Scheduler *scheduler, Block *block) {
    Run *run = scheduler->run;
    uint64_t end = run->steps + (interleaves(scheduler) ? 0 : BLOCK_TURN);
    while (!run_round(scheduler, block) && block->alive_threads && !run->status && run->steps < end)
        continue;
}

static bool only_polls(const Block *block) {
    bool polls = false;
    for (const Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        if (!ready_lanes(warp)) continue;
        if (warp->polls.count < POLL_LIMIT ||
            warp->polls.memory_version != block->run->memory_version)
            return false;
        polls = true;
    }
    return polls;
}

static void stop_if_deadlocked(const Scheduler *scheduler) {
    for (uint32_t i = 0; i < scheduler->resident_count; i++)
        if (!only_polls(scheduler->blocks[i])) return;
    EMIT(scheduler->run->machine, stalled, scheduler->blocks[0], STALL_POLLING);
    scheduler->run->status = DEVICE_TIMEOUT;
}

static void stop_if_over_budget(Run *run) {
    if (!run->status && is_over_budget(run->machine, run->steps, 0))
        run->status = DEVICE_NOT_SUPPORTED;
}

static void run_residents(Scheduler *scheduler) {
    for (uint32_t i = scheduler->resident_count; i-- > 0 && !scheduler->run->status;) {
        Block *block = scheduler->blocks[i];
        give_block_a_turn(scheduler, block);
        if (block->alive_threads || scheduler->run->status) continue;
        scheduler->run->steps_at_last_finish = scheduler->run->steps;
        scheduler->blocks[i] = scheduler->blocks[--scheduler->resident_count];
        scheduler->blocks[scheduler->resident_count] = block;
    }
}

bool run_block_alone(Block *block, uint32_t id, uint64_t most_steps) {
    enum { PATIENCE = 64 };  // rounds of polling, since a warp may wait for another of its block
    Run *run = block->run;
    Scheduler scheduler = {.run = run, .schedule = run->machine->options.schedule};
    uint32_t polling_rounds = 0;
    uint64_t start = run->steps, next_look = start;
    block_start(block, id);
    while (block->alive_threads && !run->status) {
        polling_rounds += run_round(&scheduler, block);
        if (polling_rounds == PATIENCE || run->steps - start > most_steps) return false;
        if (run->steps < next_look) continue;
        next_look = run->steps + BLOCK_TURN;
        stop_if_over_budget(run);
    }
    run->steps_at_last_finish = run->steps;
    return !run->status;
}

void schedule_grid(Run *run, void *unused) {
    (void)unused;
    Scheduler scheduler = {.run = run,
                           .schedule = run->machine->options.schedule,
                           .blocks = allocate_zeroed(run->resident_limit, sizeof(Block *)),
                           .order = allocate_zeroed(run->resident_limit, sizeof(uint32_t))};
    while (!run->status && (scheduler.resident_count || scheduler.started < run->block_count)) {
        bool admitted = admit_block(&scheduler);
        // Admitted one by one, cooperating blocks would all poll again for each newcomer.
        while ((interleaves(&scheduler) || run->launch->cooperative) && admit_block(&scheduler))
            continue;
        if (!admitted) stop_if_deadlocked(&scheduler);
        run_residents(&scheduler);
        stop_if_over_budget(run);
    }
    for (uint32_t i = 0; i < scheduler.created_count; i++) block_free(scheduler.blocks[i]);
    free(scheduler.blocks);
    free(scheduler.order);
}
