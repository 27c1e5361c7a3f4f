// out-of-bounds and misaligned, and the writes that are not allowed at all.
#include "sim/checks/checks.h"
#include "sim/machine/machine.h"

static void word_outside(Finding *finding, const BadAccess *bad, Place place) {
    const Array *array = bad->array;
    if (array->space == SPACE_LOCAL) {
        finding_say(finding, "an index runs outside a local array");
        finding->why = "A thread's own arrays have a fixed size, and the index went beyond it.";
        return;
    }
    finding_say(finding, "%s is outside the array, which has %" PRIu64 " elements",
                place_phrase(place).text, array->size / place.element_size);
    if (array->space != SPACE_SHARED)
        finding->why =
            "A GPU often returns a neighbour's bytes or zeros here and carries on. Every index "
            "needs its own bounds check.";
    else if (array->start == bad->run->kernel->shared[SLOT_DYNAMIC].start)
        finding->why =
            "An extern __shared__ array has only the bytes given as the launch's third argument: "
            "<<<blocks, threads, bytes>>>.";
    else
        finding->why = "On a GPU this lands in whatever shared memory lies next to the array.";
}

static void word(Finding *finding, const BadAccess *bad, Place place) {
    const Instruction *instruction = bad->who.instruction;
    unsigned size = instruction->size * instruction->elements;
    switch (bad->fault) {
        case ACCESS_OUTSIDE: word_outside(finding, bad, place); break;
        case ACCESS_NOWHERE:
            finding_say(finding, "%s is not in any %s array",
                        bad->address < PAGE_BYTES ? "a null pointer" : "the address",
                        bad->array->space == SPACE_SHARED ? "shared" : "device");
            finding->why =
                "Either the index is far out of range, or the pointer is to host memory or to "
                "memory that has been freed.";
            break;
        case ACCESS_MISALIGNED:
            finding_say(finding, "a %u-byte access at %s is not on a %u-byte boundary", size,
                        place_phrase(place).text, size);
            finding->why =
                "An access must start at a multiple of its own size. Casting a pointer to a wider "
                "type does not move it to one.";
            break;
        case ACCESS_READ_ONLY:
            finding_say(finding, "%s cannot be written by a kernel", place_phrase(place).text);
            finding->why = "Constant memory and a kernel's arguments are read-only.";
            break;
        default:
            finding_say(finding, "the kernel writes to its input, at %s", place_phrase(place).text);
            finding->why =
                "The input is read-only. Partial results belong in scratch or in shared memory.";
    }
}

// Whether the address lies a little way past an argument that points to nothing on the device.
static bool follows_host_pointer(const Run *run, uint64_t address) {
    enum { LONGEST_HOST_ARRAY = 1 << 30 };
    for (uint64_t at = 0; at + 8 <= run->parameters.size; at += 8) {
        uint64_t pointer = read_bits(run->parameters.bytes + at, 8);
        if (pointer >= PAGE_BYTES && address - pointer < LONGEST_HOST_ARRAY &&
            !heap_nearest(run->machine, pointer))
            return true;
    }
    return false;
}

// judge/causes.py chooses its advice by this.
static const char *name_stray(const BadAccess *bad) {
    enum { LOWEST_HOST_ADDRESS = 1 << 21 };
    const Array *array = bad->array;
    if (bad->fault != ACCESS_OUTSIDE && bad->fault != ACCESS_NOWHERE) return NULL;
    if (array->space == SPACE_SHARED) return "shared";
    if (array->space != SPACE_GLOBAL) return NULL;
    if (bad->fault == ACCESS_OUTSIDE) return "outside";
    if (bad->address < LOWEST_HOST_ADDRESS) return "null";
    return follows_host_pointer(bad->run, bad->address) ? "host-argument" : "nowhere";
}

static void on_bad_access(void *findings, const BadAccess *bad) {
    const char *kind = bad->fault == ACCESS_MISALIGNED      ? "misaligned"
                       : bad->fault == ACCESS_CHANGES_INPUT ? "forbidden"
                                                            : "out-of-bounds";
    const Instruction *instruction = bad->who.instruction;
    Finding *finding = finding_error(findings, bad->run->kernel, kind, instruction);
    Place place = place_in(bad->array, bad->address - bad->array->address, instruction);
    int64_t reach =
        (int64_t)((uint64_t)place.offset + (uint64_t)instruction->size * instruction->elements);
    if (!finding) {
        // How far the launch goes tells an array that is too small from a missing bounds check.
        finding =
            finding_known(findings, (FindingKey){bad->run->kernel, kind, .first = instruction});
        if (finding && finding->address == place.address && reach > finding->reach)
            finding->reach = reach;
        return;
    }
    word(finding, bad, place);
    finding_set_place(finding, place);
    finding->reach = reach;
    finding->stray = name_stray(bad);
    if (bad->fault == ACCESS_NOWHERE) finding->address = bad->address;
    finding_note(finding, bad->run->kernel, instruction, "thread %u of block %u %s it here",
                 bad->who.thread, bad->who.block, access_verb(instruction));
}

const Observer BOUNDS_CHECK = {.bad_access = on_bad_access};
