// Decides what an unordered pair of accesses amounts to. Two writes are a race at once; a read
// only makes its value doubtful.
#include "sim/checks/races.h"

static const Instruction *instruction_of(const Touch *touch, const Record *record) {
    return &touch->access->warp->run->module->code.items[record->pc];
}

static RaceCause cause_of(const Touch *touch, const Record *earlier, LaneMask lanes) {
    const Warp *warp = touch->access->warp;
    const Instruction *own = touch->access->instruction, *other = instruction_of(touch, earlier);
    Deed deed = deed_of(earlier);
    deed.lanes = lanes;
    if (lacks_only_a_fence(warp, touch->lane, deed)) return RACE_NO_READER_FENCE;
    if (own->op == OP_LOAD ? earlier->is_redundant
                           : touch->is_redundant && !(other->order & ORDER_ATOMIC))
        return RACE_SAME_VALUE;
    if (own->order & other->order & ORDER_ATOMIC) return RACE_NARROW_SCOPE;
    bool is_hand_over =
        own->op == OP_LOAD && deed.block != warp->block->id && was_signalled(warp, deed);
    return is_hand_over ? RACE_NO_WRITER_FENCE : RACE_PLAIN;
}

// False if this is the toolkit's own business, which the user could do nothing about.
static bool describe(const Touch *touch, const Record *earlier, LaneMask lanes, Doubt *race) {
    const Access *access = touch->access;
    const Run *run = access->warp->run;
    const Instruction *other = instruction_of(touch, earlier),
                      *read = other->op == OP_LOAD ? other : access->instruction;
    RaceCause cause = cause_of(touch, earlier, lanes);
    bool may_be_flag = read->op == OP_LOAD && read->order && access->array.space == SPACE_GLOBAL &&
                       cause != RACE_NARROW_SCOPE;
    bool is_warning = cause == RACE_SAME_VALUE || cause == RACE_NO_READER_FENCE;
    *race =
        (Doubt){.report = report_race,
                .gravity = may_be_flag  ? DOUBT_FLAG
                           : is_warning ? DOUBT_WARNING
                                        : DOUBT_RACE,
                .kernel = (uint32_t)(run->kernel - run->sim->kernels.items),
                .own = party_of(access->warp, access->instruction, touch->lane),
                .other = {other, earlier->block, earlier->warp * LANES + first_lane(lanes)},
                .place = place_of(access, touch->at),
                .detail = (int)cause | (access->array.space == SPACE_SHARED ? RACE_IN_SHARED : 0)};
    bool in_library = location_of(run->module, access->instruction)->in_library &&
                      location_of(run->module, other)->in_library;
    return !(in_library && (is_warning || may_be_flag));
}

void conflict_read_after_write(const Touch *read, const Record *write, LaneMask lanes) {
    Access *access = read->access;
    Doubt race;
    if (!describe(read, write, lanes, &race)) return;
    uint32_t element = (uint32_t)(read->at - access->at[read->lane]) / access->instruction->size;
    access_mark(access, read->lane, element, doubt_raise(access->warp->run, race));
}

void conflict_write_after_write(const Touch *write, const Record *earlier, LaneMask lanes) {
    Doubt race;
    if (describe(write, earlier, lanes, &race))
        report_race(write->access->warp->run->sim, &race, USE_HOST, NULL);
}

void conflict_write_after_read(const Touch *write, const Record *read, LaneMask lanes) {
    Doubt race;
    if (describe(write, read, lanes, &race)) overtaken_note(write, read, lanes, &race);
}
