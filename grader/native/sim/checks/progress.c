// deadlock, step-limit and crash: the ways in which a kernel fails to finish.
#include "sim/checks/checks.h"

static void report_polling(Findings *findings, const Block *block) {
    const Run *run = block->run;
    const Warp *warp = block->warps;
    while (!(warp->alive & ~warp->waiting)) warp++;
    Finding *finding = finding_error(findings, run->kernel, "deadlock", warp->polls.instruction);
    if (!finding) return;
    finding_say(finding, "every running thread is waiting for memory that nobody will change");
    finding_note(finding, run->kernel, warp->polls.instruction,
                 "warp %u of block %u has read the same value here %d times", warp->index,
                 block->id, POLL_LIMIT);
    finding->why =
        "A GPU holds only so many blocks at once, and one that waits keeps its place. A block "
        "cannot wait for blocks that have not started: use a second launch, or let the last block "
        "finish the job.";
}

static void report_unfilled_barrier(Findings *findings, const Block *block) {
    const Run *run = block->run;
    const Barrier *barrier = &block->barriers[first_lane(block->open_barriers)];
    Finding *finding = finding_error(findings, run->kernel, "deadlock", barrier->first.instruction);
    if (!finding) return;
    finding_say(finding, "no thread of block %u can go on", block->id);
    finding_note(finding, run->kernel, barrier->first.instruction,
                 "%u threads wait here for others that are waiting elsewhere", barrier->arrived);
    finding->why = "A barrier opens only when all the threads that it counts have arrived.";
}

// The endless loop is the one whose backward branch lies on the busiest line.
static const Instruction *busiest_loop(const Run *run) {
    const Instruction *code = run->module->code.items,
                      *busiest = &code[run->kernel->function->first];
    uint64_t most = 0;
    for (uint32_t pc = 0; pc < run->module->code.count; pc++) {
        if (code[pc].op != OP_BRANCH || code[pc].target > pc) continue;
        uint64_t count = run->tallies[code[pc].location].instructions;
        if (count > most) most = count, busiest = &code[pc];
    }
    return busiest;
}

static void report_step_limit(Findings *findings, const Block *block) {
    const Run *run = block->run;
    const Instruction *loop = busiest_loop(run);
    Finding *finding = finding_error(findings, run->kernel, "step-limit", loop);
    if (!finding) return;
    const SimOptions *options = &run->machine->options;
    bool in_all = run->steps > options->step_limit;
    finding_say(finding, "%s went past the instruction limit of %" PRIu64 " instructions%s",
                run->kernel->function->name, in_all ? options->step_limit : options->stall_limit,
                in_all ? "" : " with no block finishing");
    bool blocks_finish = run->steps - run->steps_at_last_finish < run->steps / 100;
    if (blocks_finish || loop->op != OP_BRANCH) {
        finding_note(finding, run->kernel, &run->module->code.items[run->kernel->function->first],
                     "it is launched with %u blocks of %u threads", run->block_count,
                     run->block_threads);
        finding->why = "No loop in it is endless, so check how the host works out the grid.";
        return;
    }
    finding_note(finding, run->kernel, loop, "most of them went to this loop");
    finding->why =
        "Check that the loop's variable moves towards its end. A stride of 0, or an unsigned "
        "number tested with >= 0, never gets there.";
}

static void on_stalled(void *findings, Block *block, Stall stall) {
    if (stall == STALL_POLLING) report_polling(findings, block);
    if (stall == STALL_BARRIERS && block->open_barriers) report_unfilled_barrier(findings, block);
    if (stall == STALL_STEP_LIMIT) report_step_limit(findings, block);
}

static void on_crashed(void *findings, Warp *warp, const Instruction *instruction,
                       const char *message) {
    const Run *run = warp->run;
    Finding *finding = finding_error(findings, run->kernel, "crash", instruction);
    if (!finding) return;
    finding_say(finding, "%s", message);
    finding_note(finding, run->kernel, instruction, "block %u stops here", warp->block->id);
    bool in_library = location_of(run->module, instruction)->in_library;
    finding->why = in_library && instruction->op == OP_TRAP && !run->launch->cooperative
                       ? "A grid-wide sync() traps unless the kernel is started with "
                         "cudaLaunchCooperativeKernel."
                       : "This stops the whole launch, and every later CUDA call fails.";
}

const Observer PROGRESS_CHECK = {.stalled = on_stalled, .crashed = on_crashed};
