// uninitialized-read: a value that nobody wrote is used.
#include "sim/checks/doubts.h"

static const char *explain(const Doubt *doubt) {
    if (doubt->detail == SPACE_SHARED)
        return "Shared memory starts as garbage in every block. Each slot that is read needs a "
               "writer, even where its thread has no element.";
    if (doubt->detail == SPACE_LOCAL) return "A local variable holds garbage until it is assigned.";
    if (doubt->own.instruction->op == OP_ATOMIC)
        return "An atomic builds on what is already there, and device memory does not start at "
               "zero. Set it before the launch.";
    return "Device memory holds garbage until something writes it, even if a GPU often hands out "
           "zeros.";
}

// Only the host knows whether it looks at the part of a struct that was never set.
static void report_part(Sim *sim, const Doubt *doubt) {
    const Kernel *kernel = doubt_kernel(sim, doubt);
    Party reader = doubt->own;
    Finding *finding = finding_add(
        sim, (FindingKey){kernel, "uninitialized-read", true, reader.instruction, NULL, 0});
    if (!finding) return;
    finding_say(finding, "part of what is copied here was never written, and reaches the host");
    finding_note(finding, kernel, reader.instruction, "thread %u of block %u reads it here",
                 reader.thread, reader.block);
    finding->why = "That is harmless if it is a struct's padding, or a part that the host ignores.";
}

static void report(Sim *sim, const Doubt *doubt, Use use, const Instruction *user) {
    if (use == USE_HOST_COPY && doubt->own.instruction->loads_a_part) {
        report_part(sim, doubt);
        return;
    }
    const Kernel *kernel = doubt_kernel(sim, doubt);
    Party reader = doubt->own;
    Finding *finding = finding_add(
        sim, (FindingKey){kernel, "uninitialized-read", false, reader.instruction, NULL, 0});
    if (!finding) return;
    finding_say(
        finding, "%s is used, but nothing has written it",
        doubt->detail == SPACE_LOCAL ? "a local variable" : place_phrase(doubt->place).text);
    finding_note(finding, kernel, reader.instruction, "thread %u of block %u %s it here%s",
                 reader.thread, reader.block, access_verb(reader.instruction),
                 user ? "" : ", and the value reaches the result");
    note_use(finding, kernel, use, user);
    finding_set_place(finding, doubt->place);
    finding->why = explain(doubt);
}

// An element that is partly written is let through: that is how padded structs are copied.
static void on_access(Access *access) {
    uint32_t size = access->instruction->size;
    FOR_LANES (lane, access->not_all_written) {
        for (uint32_t element = 0; element < access->instruction->elements; element++) {
            uint64_t at = access->at[lane] + (uint64_t)element * size;
            if (read_bits(access->array.storage->states + at, size) != BYTE_UNWRITTEN) continue;
            Doubt doubt = {.report = report,
                           .gravity = DOUBT_ERROR,
                           .own = party_of(access->warp, access->instruction, lane),
                           .place = place_of(access, at),
                           .detail = access->array.space};
            access_mark(access, lane, element,
                        doubt_raise(access->warp->run, doubt) & ~MARK_NOT_PADDING);
        }
    }
}

const Observer UNWRITTEN_CHECK = {.access = on_access};
