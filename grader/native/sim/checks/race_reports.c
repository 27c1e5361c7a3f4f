// Puts a race into words.
#include "sim/checks/races.h"

typedef struct {
    const char *pattern, *why;
} Wording;

static const Wording BY_CAUSE[] = {
    [RACE_SAME_VALUE] = {"same-value",
                         "Both store the same value, so the result is the same whichever wins. "
                         "Letting one thread do it is cleaner."},
    [RACE_NO_WRITER_FENCE] =
        {"missing-writer-fence",
         "The atomic tells the other block to go ahead, but this write may still be on its way. It "
         "needs a __threadfence() before the atomic, and the reader needs one after its own."},
    [RACE_NO_READER_FENCE] = {"missing-reader-fence",
                              "The writer fenced before its atomic, but the other side has no "
                              "fence after its own. That works on today's GPUs; the memory model "
                              "promises it only with a __threadfence() on both sides."},
    [RACE_NARROW_SCOPE] =
        {"two-blocks",
         "An atomic with block scope is atomic only among the threads of its own block."},
};

static const Wording TWO_BLOCKS = {
    "two-blocks",
    "Blocks run in any order, and __syncthreads() orders only the threads of one block."};
static const Wording TWO_WARPS = {"two-warps",
                                  "The warps of a block run in any order, and no __syncthreads() "
                                  "lies between these two accesses."};
static const Wording ONE_WARP = {
    "one-warp",
    "Since Volta the lanes of a warp need not run in step, and no __syncwarp() or __syncthreads() "
    "lies between these two accesses."};
static const Wording ONE_WARP_VOLATILE = {
    "one-warp-volatile",
    "volatile makes the compiler perform each access, but orders nothing between threads. Since "
    "Volta the lanes of a warp need not run in step: put a __syncwarp() between each read and "
    "write, or use shuffles."};

static const Wording *wording_by_distance(Party a, Party b) {
    if (a.block != b.block) return &TWO_BLOCKS;
    if (a.thread / LANES != b.thread / LANES) return &TWO_WARPS;
    return a.instruction->order & b.instruction->order & ORDER_VOLATILE ? &ONE_WARP_VOLATILE
                                                                        : &ONE_WARP;
}

static void note_party(Finding *finding, const Kernel *kernel, Party party,
                       const Wording *distance) {
    const char *verb = access_verb(party.instruction);
    if (distance == &TWO_BLOCKS)
        finding_note(finding, kernel, party.instruction, "block %u (thread %u) %s it here",
                     party.block, party.thread, verb);
    else if (distance == &TWO_WARPS)
        finding_note(finding, kernel, party.instruction, "thread %u (warp %u) %s it here",
                     party.thread, party.thread / LANES, verb);
    else
        finding_note(finding, kernel, party.instruction, "thread %u %s it here", party.thread,
                     verb);
}

void report_race(Sim *sim, const Doubt *doubt, Use use, const Instruction *user) {
    (void)use, (void)user;
    const Kernel *kernel = doubt_kernel(sim, doubt);
    RaceCause cause = doubt->detail & ~RACE_IN_SHARED;
    bool writer_is_own =
        doubt->other.instruction->op != OP_STORE && doubt->own.instruction->op != OP_LOAD;
    Party writer = writer_is_own ? doubt->own : doubt->other,
          rival = writer_is_own ? doubt->other : doubt->own;
    const Wording *distance = wording_by_distance(writer, rival),
                  *wording = cause ? &BY_CAUSE[cause] : distance;
    FindingKey key = {kernel,
                      doubt->detail & RACE_IN_SHARED ? "shared-race" : "global-race",
                      cause == RACE_SAME_VALUE || cause == RACE_NO_READER_FENCE,
                      writer.instruction,
                      rival.instruction,
                      .breadth = distance == &TWO_BLOCKS  ? 3
                                 : distance == &TWO_WARPS ? 2
                                                          : distance == &ONE_WARP};
    Finding *finding = finding_add(sim, key);
    if (!finding) return;
    const char *who = distance == &TWO_BLOCKS  ? "two blocks"
                      : distance == &TWO_WARPS ? "two warps"
                                               : "two lanes of one warp";
    finding_say(finding,
                cause == RACE_SAME_VALUE ? "%s store the same value to %s" : "%s race on %s", who,
                place_phrase(doubt->place).text);
    note_party(finding, kernel, writer, distance);
    note_party(finding, kernel, rival, distance);
    finding_set_place(finding, doubt->place);
    finding->pattern = wording->pattern;
    finding->why = wording->why;
}
