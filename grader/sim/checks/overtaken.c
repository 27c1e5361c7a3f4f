// Reads that a later, unordered store overtook. The first run of a launch lists them, and the
// second marks their values as it reads them.
#include <stdlib.h>

#include "sim/checks/races.h"

// Each instruction has a share, so that one harmless early load cannot use up the list.
enum { MAX_READS = 1 << 18, MAX_READS_OF_ONE_INSTRUCTION = 1 << 14 };

typedef struct {
    LaneMask lanes;
    Doubt race;
} OvertakenRead;

struct Overtaken {
    bool is_replaying;
    VECTOR(OvertakenRead) reads;
    Map positions, counts;
};

struct Overtaken *overtaken_create(void) {
    return allocate_zeroed(1, sizeof(struct Overtaken));
}

void overtaken_free(struct Overtaken *overtaken) {
    free(overtaken->reads.items);
    map_free(&overtaken->positions);
    map_free(&overtaken->counts);
    free(overtaken);
}

bool overtaken_begin_replay(struct Overtaken *overtaken) {
    overtaken->is_replaying = true;
    return overtaken->reads.count;
}

static uint64_t key_of(const Access *access, uint64_t at, Deed reader) {
    uint64_t word = (access->array.storage->address + at) / 4;
    return hash_pair(word << 5 | reader.warp, (uint64_t)reader.block << 32 | reader.time);
}

void overtaken_note(const Touch *write, const Record *read, LaneMask lanes, const Doubt *race) {
    struct Overtaken *overtaken = write->access->warp->run->overtaken;
    if (overtaken->is_replaying) return;
    uint64_t key = key_of(write->access, write->at, deed_of(read)),
             position = map_get(&overtaken->positions, key);
    if (position) {
        OvertakenRead *known = &overtaken->reads.items[position - 1];
        known->lanes |= lanes;
        if (race->gravity > known->race.gravity) known->race = *race;
    } else if (overtaken->reads.count < MAX_READS &&
               ++*map_slot(&overtaken->counts, read->pc) <= MAX_READS_OF_ONE_INSTRUCTION) {
        *PUSH(overtaken->reads) = (OvertakenRead){lanes, *race};
        *map_slot(&overtaken->positions, key) = overtaken->reads.count;
    }
}

static void mark_word(Access *load, uint32_t lane, uint32_t skip) {
    const Warp *warp = load->warp;
    const struct Overtaken *overtaken = warp->run->overtaken;
    Deed reader = {warp->block->id, warp->index, warp->block->order->clock, lane_bit(lane)};
    uint64_t position = map_get(&overtaken->positions, key_of(load, load->at[lane] + skip, reader));
    if (!position || !(overtaken->reads.items[position - 1].lanes & reader.lanes)) return;
    Doubt race = overtaken->reads.items[position - 1].race;
    Party writer = race.own, own = party_of(warp, load->instruction, lane);
    // This may be the writer reading its own store, or an atomic read that was never in doubt.
    bool is_writer = writer.block == own.block && writer.thread == own.thread;
    if (is_writer || (race.other.instruction != own.instruction &&
                      (own.instruction->order & ORDER_ATOMIC || own.instruction->seeds_swap)))
        return;
    race.other = own;
    access_mark(load, lane, skip / load->instruction->size, doubt_raise(warp->run, race));
}

void overtaken_mark(Access *load) {
    if (!load->warp->run->overtaken->is_replaying) return;
    uint32_t stride = load->instruction->size < 4 ? load->instruction->size : 4;
    FOR_LANES (lane, load->lanes)
        for (uint32_t skip = 0; skip < load->size; skip += stride) mark_word(load, lane, skip);
}
