// Gives out taints, and reports their sources when the values are used.
#include "sim/checks/checks.h"

// Past MAX_DISTINCT, one source stands for all that come from the same instructions.
enum { SEVERITY_SHIFT = 28, MAX_DISTINCT = 1 << 16 };

void taints_free(Taints *taints) {
    free(taints->sources.items);
    map_free(&taints->by_instructions);
}

Taint taint_from(Taints *taints, TaintSource source) {
    Taint taint =
        (Taint)source.severity << SEVERITY_SHIFT | TAINT_NOT_PADDING | taints->sources.count;
    if (taints->sources.count >= MAX_DISTINCT) {
        uint64_t instructions =
            hash_pair((uintptr_t)source.own.instruction, (uintptr_t)source.other.instruction);
        bool is_one_warp = source.own.block == source.other.block &&
                           source.own.thread / LANES == source.other.thread / LANES;
        uint64_t *known = map_slot(&taints->by_instructions,
                                   hash_pair(instructions, 2 * source.severity + is_one_warp));
        if (*known) return (Taint)*known;
        *known = taint;
    }
    *PUSH(taints->sources) = source;
    return taint;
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

static void on_run_begins(void *state, Run *run) {
    ((Taints *)state)->run_serial = run->serial;
}

static void on_taint_used(void *state, Taint taint, Use use, const Instruction *instruction) {
    Taints *taints = state;
    TaintSource *source = &taints->sources.items[taint & (TAINT_NOT_PADDING - 1)];
    if (source->severity == SEVERITY_FLAG && use == USE_BRANCH) source->is_forgiven = true;
    if (source->is_forgiven || source->reported_in_run == taints->run_serial) return;
    source->reported_in_run = taints->run_serial;
    source->report(taints->findings, source, use, instruction);
}

const Observer TAINT_REPORTER = {.run_begins = on_run_begins, .taint_used = on_taint_used};
