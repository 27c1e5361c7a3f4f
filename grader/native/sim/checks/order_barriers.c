// The order made by threads that wait for each other: __syncthreads and __syncwarp.
#include "sim/checks/order.h"

static void merge_view(const Warp *warp, View *into, const View *view) {
    learn(warp, &into->acquired, view->acquired);
    for (int scope = 0; scope < SCOPES; scope++) {
        learn(warp, &into->observed[scope], view->observed[scope]);
        learn(warp, &into->released[scope], view->released[scope]);
    }
}

static void gather_views(Warp *warp, LaneMask lanes, View *pooled) {
    if (!warp->order->has_views) return;
    settle_fences(warp, lanes);
    FOR_LANES (lane, lanes) merge_view(warp, pooled, &warp->order->views[lane]);
}

static void share_view(Warp *warp, LaneMask lanes, const View *pooled) {
    warp->order->has_views = true;
    FOR_LANES (lane, lanes) warp->order->views[lane] = *pooled;
}

static void order_whole_block(Block *block) {
    block->order->barrier_time = block->order->clock;
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        gather_views(warp, warp->existing, &block->order->view);
        if (warp->order->has_views || warp->order->has_lane_times)
            *warp->order = (struct WarpOrder){0};
    }
}

static void order_some_warps(Block *block, int number) {
    View pooled = {0};
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        LaneMask lanes = warp->at_barrier[number];
        gather_views(warp, lanes, &pooled);
        if (lanes) learn(warp, &pooled.acquired, snapshot(warp, first_lane(lanes), lanes));
    }
    for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++)
        share_view(warp, warp->parked_at_barrier[number], &pooled);
}

void order_on_barrier(Block *block, int number) {
    bool whole = true;
    for (uint32_t i = 0; i < block->warp_count; i++)
        whole &= block->warps[i].parked_at_barrier[number] == block->warps[i].alive;
    block->order->clock++;
    if (whole)
        order_whole_block(block);
    else
        order_some_warps(block, number);
}

static void order_some_lanes(struct WarpOrder *order, LaneMask lanes, uint32_t now) {
    uint32_t pooled[LANES] = {0};
    FOR_LANES (lane, order->has_lane_times ? lanes : 0)
        for (int other = 0; other < LANES; other++)
            if (order->lane_times[lane][other] > pooled[other])
                pooled[other] = order->lane_times[lane][other];
    FOR_LANES (lane, lanes) pooled[lane] = now;
    FOR_LANES (lane, lanes) memcpy(order->lane_times[lane], pooled, sizeof pooled);
    order->has_lane_times = true;
}

// A lane in the mask that has exited counts as arrived.
static void order_warp(Warp *warp, LaneMask lanes) {
    uint32_t now = ++warp->block->order->clock;
    if (lanes == warp->existing)
        warp->order->sync_time = now;
    else
        order_some_lanes(warp->order, lanes, now);
    if (!warp->order->has_views) return;
    View pooled = {0};
    gather_views(warp, lanes, &pooled);
    share_view(warp, lanes, &pooled);
}

// The toolkit lets one lane acquire and then shuffles the news to the rest, with no __syncwarp.
static void pass_on_acquired(const Collective *done) {
    View *views = done->warp->order->views;
    Knowledge *sent[LANES];
    FOR_LANES (lane, done->lanes) sent[lane] = views[done->sources[lane]].acquired;
    FOR_LANES (lane, done->lanes) learn(done->warp, &views[lane].acquired, sent[lane]);
}

void order_on_collective(Collective *done) {
    Warp *warp = done->warp;
    if (done->instruction->op == OP_WARP_BARRIER)
        order_warp(warp, done->lanes | (done->members & warp->existing & ~warp->alive));
    if (done->instruction->op == OP_SHUFFLE && warp->order->has_views &&
        location_of(warp->run->module, done->instruction)->in_library)
        pass_on_acquired(done);
}
