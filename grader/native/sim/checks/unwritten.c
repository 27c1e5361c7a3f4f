// uninitialized-read: a value that nobody wrote is used.
#include "sim/checks/checks.h"
#include "sim/machine/machine.h"

enum { PARTLY = 0x100 };  // in a source's `detail`, beside its Space

static const char *explain(const TaintSource *source) {
    if (source->detail & PARTLY)
        return "Its other bytes are garbage. A memset or a copy takes its size in bytes, and not "
               "in elements.";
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
    if (use == USE_HOST_COPY &&
        (source->own.instruction->loads_a_part || source->detail & PARTLY)) {
        report_part(findings, source);
        return;
    }
    const Kernel *kernel = source->kernel;
    ThreadAt reader = source->own;
    Finding *finding = finding_error(findings, kernel, "uninitialized-read", reader.instruction);
    if (!finding) return;
    finding_say(finding,
                source->detail & PARTLY ? "%s is used, but only part of it has been written"
                                        : "%s is used, but nothing has written it",
                (source->detail & ~PARTLY) == SPACE_LOCAL ? "a local variable"
                                                          : place_phrase(source->place).text);
    finding->why = explain(source);
    finding_note(finding, kernel, reader.instruction, "thread %u of block %u %s it here%s",
                 reader.thread, reader.block, access_verb(reader.instruction),
                 user ? "" : ", and the value reaches the result");
    if (user != reader.instruction) note_use(finding, kernel, use, user);
    finding_set_place(finding, source->place);
}

static uint64_t unwritten_bits(const Storage *storage, uint64_t at, uint32_t size) {
    uint64_t bits = 0;
    for (uint32_t i = 0; i < size; i++)
        if (storage->states[at + i] == BYTE_UNWRITTEN) bits |= 0xFFULL << 8 * i;
    return bits;
}

static void on_access(void *taints, Access *access) {
    uint32_t size = access->instruction->size;
    FOR_LANES (lane, access->not_all_written) {
        for (uint32_t element = 0; element < access->instruction->elements; element++) {
            uint64_t at = access->at[lane] + (uint64_t)element * size;
            uint64_t bits = unwritten_bits(access->array.storage, at, size);
            if (!bits) continue;
            TaintSource source = {
                .report = report,
                .severity = SEVERITY_ERROR,
                .kernel = access->warp->run->kernel,
                .own = thread_at(access->warp, access->instruction, lane),
                .place = place_of(access, at),
                .detail = access->array.space | (bits == low_bytes(size) ? 0 : PARTLY)};
            bits = extend(bits, size, access->instruction->is_signed);
            access_taint(access, lane, element, unwritten_taint_from(taints, source, bits));
        }
    }
}

const Observer UNWRITTEN_CHECK = {.access = on_access};
