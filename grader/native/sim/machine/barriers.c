// Block barriers. Threads that have exited count as arrived.
#include "sim/machine/machine.h"

static void deliver_votes(Warp *warp, const Barrier *barrier, LaneMask waiting) {
    for (uint32_t i = 0; i < warp->path_count; i++) {
        LaneMask lanes = warp->paths[i].lanes & waiting;
        if (!lanes) continue;
        const Instruction *instruction = &warp->run->module->code.items[warp->paths[i].pc - 1];
        if (!instruction->result_count) continue;
        uint64_t value = instruction->variant == COMBINE_COUNT ? barrier->votes
                         : instruction->variant == COMBINE_OR  ? barrier->votes != 0
                                                               : barrier->votes == barrier->arrived;
        Row values;
        Taint taints[LANES];
        FOR_LANES (lane, lanes) values.lane[lane] = value, taints[lane] = barrier->taint;
        set_lanes(warp, instruction->result[0], values.lane, lanes);
        set_taints(warp, instruction->result[0], taints, lanes);
    }
}

static void release(Block *block, int number) {
    EMIT(block->run->machine, barrier, block, number);
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        LaneMask waiting = warp->parked_at_barrier[number];
        deliver_votes(warp, &block->barriers[number], waiting);
        warp_wake(warp, waiting);
        warp->at_barrier[number] = warp->parked_at_barrier[number] = 0;
    }
    block->barriers[number] = (Barrier){0};
    block->open_barriers &= ~(1U << number);
    block->phase++;
}

// A barrier with a thread count counts whole warps.
static bool is_complete(const Block *block, int number) {
    const Barrier *barrier = &block->barriers[number];
    if (!barrier->expected && barrier->arrived < block->alive_threads) return false;
    uint32_t threads = 0;
    bool everyone = true;
    for (const Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        bool whole = !(warp->alive & ~warp->at_barrier[number]);
        everyone &= whole;
        if (whole && warp->at_barrier[number]) threads += LANES;
    }
    return everyone || (barrier->expected && threads >= barrier->expected);
}

void release_barriers(Block *block) {
    FOR_LANES (number, block->open_barriers)
        if (is_complete(block, (int)number)) release(block, (int)number);
}

static void arrive(Barrier *barrier, Warp *warp, const Instruction *instruction, LaneMask lanes) {
    ThreadAt who = thread_at(warp, instruction, first_lane(lanes));
    if (!barrier->arrived) barrier->first = who;
    if (instruction->location != barrier->first.instruction->location) barrier->elsewhere = who;
    barrier->arrived += lane_count(lanes);
    barrier->expected = (uint32_t)row_of(warp, instruction->source[1])[first_lane(lanes)];
    if (!instruction->result_count) return;
    barrier->votes += lane_count(lanes & true_lanes(warp, instruction->source[2]));
    FOR_LANES (lane, lanes)
        barrier->taint = worse_taint(barrier->taint, taint_of(warp, instruction->source[2], lane));
}

void execute_barrier(Warp *warp, const Instruction *instruction, LaneMask lanes) {
    Block *block = warp->block;
    uint32_t number = row_of(warp, instruction->source[0])[first_lane(lanes)] % BARRIERS;
    arrive(&block->barriers[number], warp, instruction, lanes);
    block->open_barriers |= 1U << number;
    warp->at_barrier[number] |= lanes;
    if (instruction->variant != BARRIER_ARRIVE) {
        warp->parked_at_barrier[number] |= lanes;
        warp_wait(warp, lanes);
    }
    release_barriers(block);
}
