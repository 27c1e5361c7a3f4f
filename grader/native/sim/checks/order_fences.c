// The order made by fences and atomics. A fence readies what its thread has done, an atomic
// publishes that at its address, a later atomic there observes it, and a fence acquires it.
#include "sim/checks/order.h"
#include "sim/machine/machine.h"

#define MAX_KNOWLEDGE_BYTES (1ULL << 30)

static void check_room(Warp *warp, const Instruction *instruction) {
    if (store_of(warp)->arena.total_bytes > MAX_KNOWLEDGE_BYTES)
        warp_give_up(warp, instruction, "so many fences and atomics in one launch");
}

// A device-wide fence also serves the block.
#define FOR_SCOPES_WITHIN(scope, widest) for (Scope scope = (widest); (scope) < SCOPES; (scope)++)

// The lanes are about to pool what they know, or there is just one.
void settle_fences(Warp *warp, LaneMask lanes) {
    struct WarpOrder *order = warp->order;
    Knowledge *fence = NULL, *narrowed = NULL;
    FOR_LANES (lane, lanes) {
        for (int scope = 0; scope < SCOPES; scope++) {
            if (!order->own_fence[scope][lane]) continue;
            if (order->own_fence[scope][lane] != fence) {
                fence = order->own_fence[scope][lane];
                narrowed = knowledge_narrow(store_of(warp), fence, lanes);
            }
            order->views[lane].released[scope] = narrowed;
            order->own_fence[scope][lane] = NULL;
        }
    }
}

static void acquire_observed(Warp *warp, LaneMask lanes, Scope widest) {
    View *views = warp->order->views, before = {0};
    Knowledge *after = NULL;
    bool has_before = false;
    FOR_LANES (lane, lanes) {
        if (!has_before || memcmp(&views[lane], &before, sizeof before) != 0) {
            before = views[lane];
            has_before = true;
            after = before.acquired;
            FOR_SCOPES_WITHIN (scope, widest) {
                learn(warp, &after, warp->block->order->view.observed[scope]);
                learn(warp, &after, before.observed[scope]);
            }
        }
        views[lane].acquired = after;
    }
}

// Lanes that know the same share one node, so a fence by a whole grid costs one a warp.
static void ready_for_release(Warp *warp, LaneMask lanes, Scope widest) {
    struct WarpOrder *order = warp->order;
    warp->block->order->clock++;
    for (LaneMask alike; lanes; lanes &= ~alike) {
        uint32_t first = first_lane(lanes);
        alike = lane_bit(first);
        FOR_LANES (lane, order->has_lane_times ? 0 : lanes)
            alike |= (LaneMask)(order->views[lane].acquired == order->views[first].acquired)
                     << lane;
        Knowledge *known = snapshot(warp, first, alike);
        FOR_SCOPES_WITHIN (scope, widest)
            FOR_LANES (lane, alike) order->own_fence[scope][lane] = known;
    }
}

void order_on_fence(Warp *warp, const Instruction *instruction, LaneMask lanes) {
    warp->order->has_views = true;
    if (instruction->order & ORDER_ACQUIRE) acquire_observed(warp, lanes, instruction->scope);
    if (instruction->order & ORDER_RELEASE) ready_for_release(warp, lanes, instruction->scope);
    check_room(warp, instruction);
}

static Map *releases_at(const Warp *warp, int scope) {
    return scope == SCOPE_BLOCK ? &warp->block->order->releases : &warp->run->order->chains;
}

static void observe(const Access *access, uint32_t lane, uint64_t address, int scope) {
    Knowledge *published = map_get_pointer(releases_at(access->warp, scope), address);
    if (!published) return;
    View *view = &access->warp->order->views[lane];
    access->warp->order->has_views = true;
    learn(access->warp,
          access->instruction->order & ORDER_ACQUIRE ? &view->acquired : &view->observed[scope],
          published);
}

// A store replaces what was published at its address; a read-modify-write adds to it.
static void publish(const Access *access, uint64_t address, int scope, Knowledge *released) {
    Warp *warp = access->warp;
    Map *releases = releases_at(warp, scope);
    Knowledge *before = map_get_pointer(releases, address),
              *after = access->instruction->op == OP_STORE ? NULL : before;
    if (released && scope == SCOPE_BLOCK) learn(warp, &after, released);
    if (released && scope == SCOPE_DEVICE)
        after = chain_extend(store_of(warp), after, warp->block->id, released);
    if (after != before) map_set_pointer(releases, address, after);
}

static Knowledge *released_by(Warp *warp, uint32_t lane, int scope) {
    View *view = &warp->order->views[lane];
    Knowledge *by_block = warp->block->order->view.released[scope];
    if (!view->released[scope]) return by_block;
    learn(warp, &view->released[scope], by_block);
    return view->released[scope];
}

static void synchronize_lane(const Access *access, uint32_t lane, Scope widest) {
    Warp *warp = access->warp;
    const Instruction *instruction = access->instruction;
    uint64_t address = access->array.address + access->at[lane] - access->array.start;
    if (instruction->result_used || instruction->order & ORDER_ACQUIRE)
        FOR_SCOPES_WITHIN (scope, widest) observe(access, lane, address, scope);
    if (instruction->op == OP_LOAD) return;
    Knowledge *everything =
        instruction->order & ORDER_RELEASE ? snapshot(warp, lane, lane_bit(lane)) : NULL;
    if (warp->order->has_views) settle_fences(warp, lane_bit(lane));
    FOR_SCOPES_WITHIN (scope, widest)
        publish(access, address, scope, everything ? everything : released_by(warp, lane, scope));
}

// volatile on global memory can be a flag. On shared memory it orders nothing.
void order_on_access(Access *access) {
    const Instruction *instruction = access->instruction;
    Warp *warp = access->warp;
    bool is_global = access->array.space == SPACE_GLOBAL;
    if (!(instruction->order & ORDER_ATOMIC) && !(instruction->order && is_global)) return;
    if (instruction->order & ORDER_RELEASE) warp->block->order->clock++;
    FOR_LANES (lane, access->lanes)
        synchronize_lane(access, lane, is_global ? instruction->scope : SCOPE_BLOCK);
    if (is_global && instruction->op == OP_ATOMIC && instruction->result_used)
        *map_slot(&warp->run->order->last_atomic_time, warp->block->id) = warp->block->order->clock;
    check_room(warp, instruction);
}
