// Happens-before. Each block has a clock that ticks whenever any of its threads synchronises, and
// an access is stamped with it. Barriers are plain times; all else is Knowledge.
#pragma once

#include "sim/checks/knowledge.h"
#include "sim/machine/events.h"

typedef struct {
    Knowledge *acquired;
    Knowledge *observed[SCOPES];  // seen through an atomic; a fence of that scope would acquire it
    Knowledge *released[SCOPES];  // fenced; the next atomic publishes it
} View;

struct WarpOrder {
    uint32_t sync_time;  // of the last __syncwarp of the whole warp
    bool has_lane_times, has_views;
    uint32_t lane_times[LANES][LANES];  // [t][u]: t knows what u did before this time
    View views[LANES];
    Knowledge *own_fence[SCOPES][LANES];  // shared by lanes that fenced together, until narrowed
};

struct BlockOrder {
    uint32_t clock, barrier_time;
    View view;     // what every thread has had since the last barrier
    Map releases;  // at block scope, by address
    struct WarpOrder warps[];
};

struct Order {
    KnowledgeStore store;
    Map chains;            // at device scope, by address
    Map last_atomic_time;  // by block
};

// The deed's lanes that are not ordered before this lane.
LaneMask unordered_lanes(const Warp *warp, uint32_t lane, Deed deed);
// Whether a fence by this lane would be enough to order the deed.
bool lacks_only_a_fence(const Warp *warp, uint32_t lane, Deed deed);
// Whether the deed's block, and later this one, went on to use an atomic as if it were a signal.
bool was_signalled(const Warp *warp, Deed deed);
bool has_fenced(const Warp *warp, uint32_t lane);

// What the three order*.c files share.
Knowledge *snapshot(Warp *warp, uint32_t lane, LaneMask lanes);
void settle_fences(Warp *warp, LaneMask lanes);
void order_on_access(Access *access);
void order_on_fence(Warp *warp, const Instruction *instruction, LaneMask lanes);
void order_on_barrier(Block *block, int number);
void order_on_collective(Collective *done);

static inline KnowledgeStore *store_of(const Warp *warp) {
    return &warp->run->order->store;
}

static inline void learn(const Warp *warp, Knowledge **known, Knowledge *more) {
    if (more) *known = knowledge_join(store_of(warp), *known, more);
}
