#include "sim/checks/doubts.h"

#include <stdlib.h>

// Past MAX_DISTINCT, a doubt stands in for all others raised by the same instructions.
enum { GRAVITY_SHIFT = 28, MAX_DISTINCT = 1 << 16 };

struct Doubts {
    VECTOR(Doubt) all;
    Map by_instructions;
};

void doubts_create(Sim *sim) {
    sim->doubts = allocate_zeroed(1, sizeof *sim->doubts);
}

void doubts_free(Sim *sim) {
    free(sim->doubts->all.items);
    map_free(&sim->doubts->by_instructions);
    free(sim->doubts);
}

Mark doubt_raise(const Run *run, Doubt doubt) {
    struct Doubts *doubts = run->sim->doubts;
    doubt.kernel = (uint32_t)(run->kernel - run->sim->kernels.items);
    Mark mark = (Mark)doubt.gravity << GRAVITY_SHIFT | MARK_NOT_PADDING | doubts->all.count;
    if (doubts->all.count >= MAX_DISTINCT) {
        uint64_t instructions =
            hash_pair((uintptr_t)doubt.own.instruction, (uintptr_t)doubt.other.instruction);
        bool is_one_warp = doubt.own.block == doubt.other.block &&
                           doubt.own.thread / LANES == doubt.other.thread / LANES;
        uint64_t *known = map_slot(&doubts->by_instructions,
                                   hash_pair(instructions, 2 * doubt.gravity + is_one_warp));
        if (*known) return (Mark)*known;
        *known = mark;
    }
    *PUSH(doubts->all) = doubt;
    return mark;
}

const Kernel *doubt_kernel(const Sim *sim, const Doubt *doubt) {
    return &sim->kernels.items[doubt->kernel];
}

void note_use(Finding *finding, const Kernel *kernel, Use use, const Instruction *instruction) {
    static const char *const USES[] = {[USE_BRANCH] = "decides a branch",
                                       [USE_ADDRESS] = "is part of an address",
                                       [USE_PRINTED] = "is printed"};
    const Module *module = kernel->module;
    uintptr_t position = (uintptr_t)instruction - (uintptr_t)module->code.items;
    if (instruction && position < module->code.count * sizeof *instruction)
        finding_note(finding, kernel, instruction, "that value %s here", USES[use]);
}

static void on_mark_used(Sim *sim, Mark mark, Use use, const Instruction *instruction) {
    Doubt *doubt = &sim->doubts->all.items[mark & (MARK_NOT_PADDING - 1)];
    if (doubt->gravity == DOUBT_FLAG && use == USE_BRANCH) doubt->is_forgiven = true;
    if (doubt->is_forgiven || doubt->reported_in_run == sim->run_serial) return;
    doubt->reported_in_run = sim->run_serial;
    doubt->report(sim, doubt, use, instruction);
}

const Observer DOUBT_REPORTER = {.mark_used = on_mark_used};
