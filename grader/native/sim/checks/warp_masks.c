// bad-warp-mask: a lane mask that does not match the lanes that are there.
#include "sim/checks/doubts.h"

static void on_outside_mask(Warp *warp, const Instruction *instruction, uint32_t lane,
                            LaneMask members) {
    const Kernel *kernel = warp->run->kernel;
    Finding *finding = finding_add(
        warp->run->sim, (FindingKey){kernel, "bad-warp-mask", false, instruction, NULL, 0});
    if (!finding) return;
    finding_say(finding, "lane %u is not in its own mask, 0x%08x", lane, members);
    finding_note(finding, kernel, instruction, "thread %u of block %u calls it here",
                 warp->index * LANES + lane, warp->block->id);
    finding->why =
        "The mask must name every lane that makes the call. What a lane outside it gets is "
        "undefined.";
}

static void report_missing(const Collective *done) {
    const Run *run = done->warp->run;
    Finding *finding = finding_add(
        run->sim, (FindingKey){run->kernel, "bad-warp-mask", false, done->instruction, NULL, 0});
    if (!finding) return;
    finding_say(finding, "the mask 0x%08x names lane %u, which never makes this call",
                done->members, first_lane(done->missing));
    finding_note(finding, run->kernel, done->instruction, "%u lanes of warp %u wait here",
                 lane_count(done->lanes), done->warp->index);
    finding->why =
        "Every lane in the mask that is still running must make the call, with the same mask. Take "
        "it out of the branch, or name only the lanes inside.";
}

static void report_absent(Sim *sim, const Doubt *doubt, Use use, const Instruction *user) {
    const Kernel *kernel = doubt_kernel(sim, doubt);
    Finding *finding =
        finding_add(sim, (FindingKey){kernel, "bad-warp-mask", doubt->gravity == DOUBT_WARNING,
                                      doubt->own.instruction, NULL, 0});
    if (!finding) return;
    finding_say(finding, "a value shuffled from lane %d is used, but that lane is not taking part",
                doubt->detail);
    finding_note(finding, kernel, doubt->own.instruction,
                 "thread %u of block %u reads from it here", doubt->own.thread, doubt->own.block);
    note_use(finding, kernel, use, user);
    finding->why =
        "A lane that has exited or is outside the mask supplies an undefined value, not 0. Keep "
        "all lanes in, and give the spare ones the identity.";
}

// NVIDIA's own reduction sample takes a 32-lane tile of a smaller block, and counts on zeros.
static Gravity gravity_of(const Collective *done, uint32_t source) {
    bool was_launched = done->warp->existing & lane_bit(source);
    bool in_library = location_of(done->warp->run->module, done->instruction)->in_library;
    return in_library && !was_launched ? DOUBT_WARNING : DOUBT_ERROR;
}

static void on_collective(Collective *done) {
    if (done->missing) report_missing(done);
    if (done->instruction->op != OP_SHUFFLE || done->lanes == UINT32_MAX) return;
    FOR_LANES (lane, done->lanes) {
        if (done->lanes & lane_bit(done->sources[lane])) continue;
        Doubt doubt = {.report = report_absent,
                       .gravity = gravity_of(done, done->sources[lane]),
                       .own = party_of(done->warp, done->instruction, lane),
                       .detail = done->sources[lane]};
        done->marks[lane] = doubt_raise(done->warp->run, doubt);
    }
}

const Observer WARP_MASK_CHECK = {.collective = on_collective, .outside_mask = on_outside_mask};
