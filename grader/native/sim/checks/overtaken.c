// Reads that a later, unordered store overtook. The first run of a launch lists them, and the
// second marks their values as it reads them.
#include <stdlib.h>

#include "sim/checks/races.h"

// Each instruction has a share, so that one harmless early load cannot use up the list.
enum { MAX_READS = 1 << 18, MAX_READS_OF_ONE_INSTRUCTION = 1 << 12 };

typedef struct {
    LaneMask lanes;
    Doubt race;
} OvertakenRead;

struct Overtaken {
    bool is_replaying;
    VECTOR(OvertakenRead) reads;
    Map positions, counts;
    Map last_of_full;  // for an instruction that has used its share, its last position
    Map loads;         // the warps' loads that have any such read, so that the rest cost one look
};

struct Overtaken *overtaken_create(void) {
    return allocate_zeroed(1, sizeof(struct Overtaken));
}

void overtaken_free(struct Overtaken *overtaken) {
    free(overtaken->reads.items);
    map_free(&overtaken->positions);
    map_free(&overtaken->counts);
    map_free(&overtaken->loads);
    map_free(&overtaken->last_of_full);
    free(overtaken);
}

bool overtaken_begin_replay(struct Overtaken *overtaken) {
    overtaken->is_replaying = true;
    return overtaken->reads.count;
}

static uint64_t load_key(Deed reader, uint64_t pc) {
    return hash_pair(pc << 5 | reader.warp, (uint64_t)reader.block << 32 | reader.time);
}

static uint64_t word_key(uint64_t load, const Access *access, uint64_t at) {
    return load + (access->array.storage->address + at) / 4;
}

void overtaken_note(const Touch *write, const Record *read, LaneMask lanes, const Doubt *race) {
    struct Overtaken *overtaken = write->access->warp->run->overtaken;
    if (overtaken->is_replaying || overtaken->reads.count == MAX_READS) return;
    uint64_t *count = map_slot(&overtaken->counts, read->pc);
    if (*count == MAX_READS_OF_ONE_INSTRUCTION) return;
    uint64_t load = load_key(deed_of(read), read->pc),
             word = word_key(load, write->access, write->at);
    uint64_t position = map_get(&overtaken->positions, word);
    if (position) {
        OvertakenRead *known = &overtaken->reads.items[position - 1];
        known->lanes |= lanes;
        if (race->gravity > known->race.gravity) known->race = *race;
    } else {
        *PUSH(overtaken->reads) = (OvertakenRead){lanes, *race};
        *map_slot(&overtaken->positions, word) = overtaken->reads.count;
        *map_slot(&overtaken->loads, load) = true;
        if (++*count == MAX_READS_OF_ONE_INSTRUCTION)
            *map_slot(&overtaken->last_of_full, read->pc) = overtaken->reads.count;
    }
}

static void mark_word(Access *load, uint64_t key, uint32_t lane, uint32_t skip) {
    const Warp *warp = load->warp;
    const struct Overtaken *overtaken = warp->run->overtaken;
    uint64_t position = map_get(&overtaken->positions, word_key(key, load, load->at[lane] + skip));
    if (!position || !(overtaken->reads.items[position - 1].lanes & lane_bit(lane))) return;
    Doubt race = overtaken->reads.items[position - 1].race;
    race.other = party_of(warp, load->instruction, lane);
    // The writer may be reading its own store.
    if (race.own.block == race.other.block && race.own.thread == race.other.thread) return;
    access_mark(load, lane, skip / load->instruction->size, doubt_raise(warp->run, race));
}

// An instruction that raced so often, and now finds nothing written, has met the same race again.
static void blame_the_race_for_unwritten(Access *load, uint64_t pc) {
    const struct Overtaken *overtaken = load->warp->run->overtaken;
    uint64_t position = load->marked ? map_get(&overtaken->last_of_full, pc) : 0;
    if (!position) return;
    Mark mark = doubt_raise(load->warp->run, overtaken->reads.items[position - 1].race);
    FOR_LANES (lane, load->marked)
        for (uint32_t element = 0; element < load->instruction->elements; element++)
            if (load->array.storage->states[load->at[lane] + element * load->instruction->size] ==
                BYTE_UNWRITTEN)
                access_mark(load, lane, element, mark);
}

void overtaken_mark(Access *load) {
    const Warp *warp = load->warp;
    const Run *run = warp->run;
    if (!run->overtaken->is_replaying) return;
    Deed reader = {warp->block->id, warp->index, warp->block->order->clock, load->lanes};
    uint64_t pc = load->instruction - run->module->code.items, key = load_key(reader, pc);
    blame_the_race_for_unwritten(load, pc);
    if (!map_get(&run->overtaken->loads, key)) return;
    uint32_t stride = load->instruction->size < 4 ? load->instruction->size : 4;
    FOR_LANES (lane, load->lanes)
        for (uint32_t skip = 0; skip < load->size; skip += stride) mark_word(load, key, lane, skip);
}
