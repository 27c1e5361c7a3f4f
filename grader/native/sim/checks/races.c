// shared-race and global-race: two threads touch the same bytes, one writes, nothing orders them.
#include "sim/checks/races.h"

// The short way through a harmless cell. False if it needs the long one.
static inline bool visit_quickly(const Visit *visit, Record *write, Record *reads, LaneMask lane,
                                 bool is_read) {
    if (write && !is_harmless(visit, write, lane)) return false;
    if (reads &&
        (reads->earlier || !(is_read ? is_spent(visit, reads) : is_harmless(visit, reads, lane))))
        return false;
    Record *record = is_read ? reads : write;
    if (!record) return false;
    if (reads) reads->lanes = 0;
    memcpy(record, &visit->own, sizeof *record);
    record->lanes = lane;
    return true;
}

// Returns the lanes that are left. It is inlined so that reads and writes each get a tight loop.
static inline __attribute__((always_inline)) LaneMask visit_easy_lanes(const Visit *visit,
                                                                       LaneMask lanes,
                                                                       bool is_read) {
    const Access *access = visit->touch.access;
    uint64_t page_start = access->at[first_lane(lanes)] / PAGE_BYTES * PAGE_BYTES;
    const ShadowPage *page = shadow_page(access, page_start, is_read ? PLANE_READS : PLANE_WRITE);
    if (page->planes[PLANE_ATOMICS]) return lanes;
    uint64_t bits = cell_bits(page), cells = access->size >> bits;
    Record *writes = page->planes[PLANE_WRITE], *reads = page->planes[PLANE_READS];
    LaneMask left = 0;
    FOR_LANES (lane, lanes) {
        uint64_t first = (access->at[lane] - page_start) >> bits;
        bool is_easy = access->at[lane] - page_start < PAGE_BYTES;
        for (uint64_t cell = first; is_easy && cell < first + cells; cell++)
            is_easy = visit_quickly(visit, writes ? writes + cell : NULL,
                                    reads ? reads + cell : NULL, lane_bit(lane), is_read);
        if (!is_easy) left |= lane_bit(lane);
    }
    return left;
}

static void visit_lanes(Visit *visit, LaneMask lanes, Plane plane) {
    const Access *access = visit->touch.access;
    if (lanes && plane == PLANE_READS) lanes = visit_easy_lanes(visit, lanes, true);
    if (lanes && plane == PLANE_WRITE) lanes = visit_easy_lanes(visit, lanes, false);
    visit->plane = plane;
    FOR_LANES (lane, lanes) {
        const ShadowPage *page = shadow_page(access, access->at[lane], plane);
        visit->own.lanes = lane_bit(lane);
        for (uint64_t skip = 0; skip < access->size; skip += 1U << cell_bits(page)) {
            visit->touch =
                (Touch){.access = visit->touch.access, .lane = lane, .at = access->at[lane] + skip};
            visit_cell(visit, page);
        }
    }
}

// A volatile store to global memory after a fence is how a flag is raised or a lock released.
static LaneMask lanes_raising_a_flag(const Access *access) {
    LaneMask lanes = 0;
    if (access->instruction->order == ORDER_VOLATILE && access->array.space == SPACE_GLOBAL)
        FOR_LANES (lane, access->lanes) lanes |= (LaneMask)has_fenced(access->warp, lane) << lane;
    return lanes;
}

static void on_access(Access *access) {
    Warp *warp = access->warp;
    const Instruction *instruction = access->instruction, *code = warp->run->module->code.items;
    bool is_shared = access->array.space == SPACE_SHARED, is_load = instruction->op == OP_LOAD;
    if ((!is_shared && access->array.space != SPACE_GLOBAL) || access->is_input) return;
    Record own = {.block = warp->block->id,
                  .time = warp->block->order->clock,
                  .pc = (uint32_t)(instruction - code),
                  .warp = warp->index,
                  .saw_atomics = is_load && (is_shared ? instruction->order & ORDER_ATOMIC
                                                       : instruction->order)};
    Visit visit = {{.access = access}, warp,       code, own, warp->block->order->barrier_time,
                   is_shared,          PLANE_READS};
    if (is_load) {
        visit_lanes(&visit, access->lanes, PLANE_READS);
        overtaken_mark(access);
        return;
    }
    LaneMask atomic =
        instruction->order & ORDER_ATOMIC ? access->lanes : lanes_raising_a_flag(access);
    visit_lanes(&visit, access->lanes & ~atomic, PLANE_WRITE);
    visit_lanes(&visit, atomic, PLANE_ATOMICS);
}

const Observer RACE_CHECK = {.access = on_access};
