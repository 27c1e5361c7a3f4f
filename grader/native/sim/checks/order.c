// Keeps the order's state, and answers whether one access happened before another.
#include "sim/checks/order.h"

#include <stdlib.h>

static LaneMask missed_by_view(const Warp *warp, const View *view, Deed deed) {
    return view->acquired && deed.lanes ? knowledge_misses(store_of(warp), view->acquired, deed)
                                        : deed.lanes;
}

LaneMask unordered_lanes(const Warp *warp, uint32_t lane, Deed deed) {
    const struct BlockOrder *block = warp->block->order;
    const struct WarpOrder *order = warp->order;
    if (deed.block == warp->block->id && deed.time < block->barrier_time) return 0;
    if (deed.block == warp->block->id && deed.warp == warp->index) {
        if (deed.time < order->sync_time) return 0;
        deed.lanes &= ~lane_bit(lane);
        FOR_LANES (other, order->has_lane_times ? deed.lanes : 0)
            if (deed.time < order->lane_times[lane][other]) deed.lanes &= ~lane_bit(other);
    }
    deed.lanes = missed_by_view(warp, &order->views[lane], deed);
    return missed_by_view(warp, &block->view, deed);
}

bool lacks_only_a_fence(const Warp *warp, uint32_t lane, Deed deed) {
    for (int scope = 0; scope < SCOPES; scope++) {
        deed.lanes =
            knowledge_misses(store_of(warp), warp->order->views[lane].observed[scope], deed);
        deed.lanes =
            knowledge_misses(store_of(warp), warp->block->order->view.observed[scope], deed);
    }
    return !deed.lanes;
}

bool was_signalled(const Warp *warp, Deed deed) {
    const Map *times = &warp->run->order->last_atomic_time;
    return map_get(times, deed.block) >= deed.time && map_get(times, warp->block->id);
}

bool has_fenced(const Warp *warp, uint32_t lane) {
    return warp->order->own_fence[SCOPE_BLOCK][lane] ||
           warp->order->views[lane].released[SCOPE_BLOCK] ||
           warp->block->order->view.released[SCOPE_BLOCK];
}

// All that `lane` knows now, with its own accesses widened to those of `lanes`.
Knowledge *snapshot(Warp *warp, uint32_t lane, LaneMask lanes) {
    const struct BlockOrder *block = warp->block->order;
    const struct WarpOrder *order = warp->order;
    Knowledge *known =
        knowledge_join(store_of(warp), block->view.acquired, order->views[lane].acquired);
    Fact fact = {.block = warp->block->id,
                 .block_time = block->barrier_time,
                 .warp = warp->index,
                 .warp_time = order->sync_time};
    const uint32_t *times = order->lane_times[lane];
    for (LaneMask left = order->has_lane_times ? UINT32_MAX : 0; left; left &= ~fact.lanes) {
        fact.time = times[first_lane(left)];
        fact.lanes = 0;
        FOR_LANES (other, left) fact.lanes |= (LaneMask)(times[other] == fact.time) << other;
        if (fact.time) known = knowledge_of(store_of(warp), fact, known);
    }
    fact.time = block->clock;
    fact.lanes = lanes;
    return knowledge_of(store_of(warp), fact, known);
}

static void on_run_begins(Run *run) {
    run->order = allocate_zeroed(1, sizeof *run->order);
}

static void on_run_ends(Run *run) {
    knowledge_free(&run->order->store);
    map_free(&run->order->chains);
    map_free(&run->order->last_atomic_time);
    free(run->order);
}

static void on_block_begins(Block *block) {
    if (!block->order)
        block->order =
            allocate_zeroed(1, sizeof *block->order + block->warp_count * sizeof(struct WarpOrder));
    map_free(&block->order->releases);
    *block->order = (struct BlockOrder){.clock = 1};
    for (uint32_t i = 0; i < block->warp_count; i++) {
        struct WarpOrder *order = block->warps[i].order = &block->order->warps[i];
        if (order->has_lane_times || order->has_views) *order = (struct WarpOrder){0};
        order->sync_time = 0;
    }
}

static void on_block_freed(Block *block) {
    if (block->order) map_free(&block->order->releases);
    free(block->order);
}

const Observer ORDER_KEEPER = {.run_begins = on_run_begins,
                               .run_ends = on_run_ends,
                               .block_begins = on_block_begins,
                               .block_freed = on_block_freed,
                               .access = order_on_access,
                               .fence = order_on_fence,
                               .barrier = order_on_barrier,
                               .collective = order_on_collective};
