// barrier-divergence: the threads of a block do not all reach the same barrier.
#include "sim/checks/checks.h"

bool is_users_barrier(const Module *module, const Instruction *barrier) {
    const Location *location = location_of(module, barrier);
    return location->has_user_site || !location->in_library;
}

static void report_split(Findings *findings, const Block *block, ThreadAt first, ThreadAt second) {
    const Kernel *kernel = block->run->kernel;
    Finding *finding =
        finding_add(findings, (FindingKey){kernel, "barrier-divergence", false, first.instruction,
                                           second.instruction, 0});
    if (!finding) return;
    finding_say(finding, "the threads of block %u wait at different barriers", block->id);
    finding_note(finding, kernel, first.instruction, "thread %u waits here", first.thread);
    finding_note(finding, kernel, second.instruction, "thread %u waits here", second.thread);
    finding->why =
        "Every thread of a block must reach the same __syncthreads(). Move it out of the branch or "
        "loop that only some of them take.";
}

static uint32_t first_exited_thread(const Block *block) {
    const Warp *warp = block->warps;
    while (warp->alive == warp->existing) warp++;
    return warp->index * LANES + first_lane(warp->existing & ~warp->alive);
}

static void report_exited(Findings *findings, const Block *block, ThreadAt waiter) {
    const Run *run = block->run;
    Finding *finding = finding_add(findings, (FindingKey){run->kernel, "barrier-divergence", true,
                                                          waiter.instruction, NULL, 0});
    if (!finding) return;
    finding_say(finding, "thread %u of block %u exits without reaching a barrier",
                first_exited_thread(block), block->id);
    finding_note(finding, run->kernel, waiter.instruction,
                 "it is reached by only %u of the block's %u threads", block->alive_threads,
                 run->block_threads);
    finding->pattern = "missed-by-exit";
    finding->why =
        "Every thread of a block must reach each __syncthreads(), even one with no work left. Move "
        "it out of the `if`, or drop the early return or break. A GPU often lets this pass, by "
        "counting a thread that has exited as arrived.";
}

// A barrier opens only once every thread has arrived or exited, so the schedule cannot hide one
// that missed it. Barriers with a thread count are meant to be reached from different places.
static void on_barrier(void *findings, Block *block, int number) {
    const Barrier *barrier = &block->barriers[number];
    if (barrier->expected) return;
    if (barrier->elsewhere.instruction) {
        report_split(findings, block, barrier->first, barrier->elsewhere);
        return;
    }
    if (block->alive_threads == block->run->block_threads) return;
    if (is_users_barrier(block->run->module, barrier->first.instruction))
        report_exited(findings, block, barrier->first);
}

static void on_stalled(void *findings, Block *block, Stall stall) {
    uint32_t open = block->open_barriers, others = open & (open - 1);
    if (stall == STALL_BARRIERS && others)
        report_split(findings, block, block->barriers[first_lane(open)].first,
                     block->barriers[first_lane(others)].first);
}

const Observer BARRIER_CHECK = {.barrier = on_barrier, .stalled = on_stalled};
