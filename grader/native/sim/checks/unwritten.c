// uninitialized-read: a value that nobody wrote is used.
#include "sim/checks/checks.h"

static const char *explain(const TaintSource *source) {
    if (source->detail == SPACE_SHARED)
        return "Shared memory starts as garbage in every block. Each slot that is read needs a "
               "writer, even where its thread has no element.";
    if (source->detail == SPACE_LOCAL)
        return "A local variable holds garbage until it is assigned.";
    if (source->own.instruction->op == OP_ATOMIC)
        return "An atomic builds on what is already there, and device memory does not start at "
               "zero. Set it before the launch.";
    return "Device memory holds garbage until something writes it, even if a GPU often hands out "
           "zeros.";
}

// Only the host knows whether it looks at the part of a struct that was never set.
static void report_part(Findings *findings, const TaintSource *source) {
    const Kernel *kernel = source->kernel;
    ThreadAt reader = source->own;
    Finding *finding = finding_add(
        findings, (FindingKey){kernel, "uninitialized-read", true, reader.instruction, NULL, 0});
    if (!finding) return;
    finding_say(finding, "part of what is copied here was never written, and reaches the host");
    finding_note(finding, kernel, reader.instruction, "thread %u of block %u reads it here",
                 reader.thread, reader.block);
    finding->why = "That is harmless if it is a struct's padding, or a part that the host ignores.";
}

static void report(Findings *findings, const TaintSource *source, Use use,
                   const Instruction *user) {
    if (use == USE_HOST_COPY && source->own.instruction->loads_a_part) {
        report_part(findings, source);
        return;
    }
    const Kernel *kernel = source->kernel;
    ThreadAt reader = source->own;
    Finding *finding = finding_error(findings, kernel, "uninitialized-read", reader.instruction);
    if (!finding) return;
    finding_say(
        finding, "%s is used, but nothing has written it",
        source->detail == SPACE_LOCAL ? "a local variable" : place_phrase(source->place).text);
    finding_note(finding, kernel, reader.instruction, "thread %u of block %u %s it here%s",
                 reader.thread, reader.block, access_verb(reader.instruction),
                 user ? "" : ", and the value reaches the result");
    note_use(finding, kernel, use, user);
    finding_set_place(finding, source->place);
    finding->why = explain(source);
}

// An element that is partly written is let through: that is how padded structs are copied.
static void on_access(void *taints, Access *access) {
    uint32_t size = access->instruction->size;
    FOR_LANES (lane, access->not_all_written) {
        for (uint32_t element = 0; element < access->instruction->elements; element++) {
            uint64_t at = access->at[lane] + (uint64_t)element * size;
            if (read_bits(access->array.storage->states + at, size) != BYTE_UNWRITTEN) continue;
            TaintSource source = {.report = report,
                                  .severity = SEVERITY_ERROR,
                                  .kernel = access->warp->run->kernel,
                                  .own = thread_at(access->warp, access->instruction, lane),
                                  .place = place_of(access, at),
                                  .detail = access->array.space};
            access_taint(access, lane, element, taint_from(taints, source) & ~TAINT_NOT_PADDING);
        }
    }
}

const Observer UNWRITTEN_CHECK = {.access = on_access};
