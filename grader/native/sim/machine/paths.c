// Each lane has its own program counter. Lanes that share one form a path and run together.
#include "sim/machine/machine.h"

bool warp_pick_among_paths(Warp *warp) {
    const Instruction *code = warp->code;
    LaneMask ready = ~(warp->waiting | warp->yielded);
    Path *best = NULL;
    warp->rival_rank = UINT32_MAX;
    for (Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (!(path->lanes & ready)) continue;
        Path *loser = path;
        if (!best || code[path->pc].rank < code[best->pc].rank) loser = best, best = path;
        if (loser && code[loser->pc].rank < warp->rival_rank)
            warp->rival_rank = code[loser->pc].rank;
    }
    if (!best) return false;
    warp->pc = best->pc;
    warp->active = best->lanes & ready;
    best->lanes &= ~ready;
    if (!best->lanes) *best = warp->paths[--warp->path_count];
    return true;
}

void warp_send(Warp *warp, LaneMask lanes, uint32_t pc) {
    if (lanes == warp->active) {
        warp->pc = pc;
        return;
    }
    warp->active &= ~lanes;
    warp->rival_rank = 0;
    warp_park(warp, pc, lanes);
}

// Lanes that read the same value from the same place again are waiting for another thread,
// so they give up their turn.
void note_poll(Warp *warp, const Instruction *instruction, uint64_t address, uint64_t value) {
    uint64_t signature = hash_pair(hash_pair(instruction->rank, address), value);
    bool repeated = false;
    for (int i = 0; i < RECENT_POLLS; i++) repeated |= warp->polls.recent[i] == signature;
    warp->polls.in_this_turn = true;
    if (!repeated || warp->polls.memory_version != warp->run->memory_version) warp->polls.count = 0;
    warp->polls.memory_version = warp->run->memory_version;
    if (!repeated) {
        warp->polls.recent[warp->polls.next++ % RECENT_POLLS] = signature;
        return;
    }
    warp->polls.count++;
    warp->polls.instruction = instruction;
    warp->yielded |= warp->active;
    warp->rival_rank = 0;
}
