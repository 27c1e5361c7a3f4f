// The rules for one cell of shadow memory: which earlier accesses a new one may race with.
#include "sim/checks/races.h"

static inline LaneMask racing_lanes(const Visit *visit, const Record *record) {
    if (is_harmless(visit, record, visit->own.lanes)) return 0;
    return unordered_lanes(visit->warp, visit->touch.lane, deed_of(record));
}

// The lanes of one write all stored the same value, so following any of them is enough.
static inline LaneMask racing_writers(const Visit *visit, const Record *write) {
    LaneMask lanes = racing_lanes(visit, write);
    return lanes == write->lanes ? lanes : 0;
}

static bool is_atomic(const Instruction *instruction) {
    return instruction->order & ORDER_ATOMIC || instruction->seeds_swap;
}

// A volatile store gets into a list only as a flag, and then it counts as an atomic.
static bool are_atomic_together(const Visit *visit, const Record *record) {
    const Instruction *own = visit->touch.access->instruction, *other = &visit->code[record->pc];
    bool covers = record->block == visit->own.block ||
                  (own->scope == SCOPE_DEVICE && other->scope == SCOPE_DEVICE);
    return covers && (is_atomic(own) || visit->plane == PLANE_ATOMICS) &&
           (is_atomic(other) || other->op == OP_STORE);
}

static inline void remember(const Visit *visit, Record *head) {
    const Record *own = &visit->own;
    if (is_spent(visit, head) && (visit->is_shared || !head->earlier)) {
        if (head->earlier) list_clear(visit->warp->run, head);
        *head = *own;
    } else if (is_same_warp(head, own) && head->time == own->time && head->pc == own->pc) {
        head->lanes |= own->lanes;
        head->saw_atomics |= own->saw_atomics;
    } else {
        list_push(visit->warp->run, head, *own);
    }
}

typedef Record *RecordPointer;

#define FOR_RECORDS(record, visit, head)                             \
    for (RecordPointer record = (head); (record) && (record)->lanes; \
         (record) = record_before((visit)->warp->run, record))

// An atomic that someone has observed precedes whatever follows that observer at this address.
static bool follows_an_observer(const Visit *visit, Record *reads) {
    FOR_RECORDS (read, visit, reads)
        if (read->saw_atomics && (!visit->is_shared || read->block == visit->own.block) &&
            racing_lanes(visit, read) != read->lanes)
            return true;
    return false;
}

// Returns whether any of them races with this access.
static bool check_atomics(const Visit *visit, Record *atomics, Record *reads) {
    bool races = false;
    FOR_RECORDS (atomic, visit, atomics) {
        LaneMask lanes = are_atomic_together(visit, atomic) ? 0 : racing_lanes(visit, atomic);
        if (!lanes) continue;
        if (!races && follows_an_observer(visit, reads)) return false;
        races = true;
        if (visit->plane == PLANE_READS)
            conflict_read_after_write(&visit->touch, atomic, lanes);
        else
            conflict_write_after_write(&visit->touch, atomic, lanes);
    }
    return races;
}

static void visit_read(Visit *visit, const ShadowPage *page, size_t cell) {
    Record *write = cell_in(page, PLANE_WRITE, cell), *reads = &page->planes[PLANE_READS][cell];
    LaneMask lanes = write ? racing_writers(visit, write) : 0;
    if (lanes) conflict_read_after_write(&visit->touch, write, lanes);
    if (page->planes[PLANE_ATOMICS])
        check_atomics(visit, &page->planes[PLANE_ATOMICS][cell], reads);
    remember(visit, reads);
}

// Lanes of this same store have not reached memory yet, so one of them may be what to compare with.
static bool stores_same_value(const Touch *touch, const Record *write, const Record *own) {
    const Access *access = touch->access;
    uint32_t size = access->instruction->size, rival = first_lane(write->lanes);
    uint64_t element = (touch->at - access->at[touch->lane]) / size;
    bool is_pending = is_same_warp(write, own) && write->pc == own->pc && rival != touch->lane &&
                      access->lanes & lane_bit(rival) &&
                      access->at[rival] == access->at[touch->lane];
    uint64_t there =
        is_pending
            ? access->values[element][rival]
            : read_bits(access->array.storage->bytes + access->at[touch->lane] + element * size,
                        size);
    return !((there ^ access->values[element][touch->lane]) & low_bytes(size));
}

// Returns the record to keep. Lanes that store one value together share it.
static Record race_with_write(Visit *visit, const Record *write, LaneMask lanes) {
    Record own = visit->own;
    own.is_redundant = visit->touch.is_redundant = stores_same_value(&visit->touch, write, &own);
    conflict_write_after_write(&visit->touch, write, lanes);
    if (own.is_redundant && is_same_warp(write, &own) && write->time == own.time)
        own.lanes |= write->lanes;
    return own;
}

static void visit_write(Visit *visit, const ShadowPage *page, size_t cell) {
    Record *write = &page->planes[PLANE_WRITE][cell];
    Record *reads = cell_in(page, PLANE_READS, cell), *atomics = cell_in(page, PLANE_ATOMICS, cell);
    LaneMask lanes = racing_writers(visit, write);
    if (atomics && atomics->lanes) {
        if (check_atomics(visit, atomics, reads)) lanes = 0;  // the later race is the one to tell
        list_clear(visit->warp->run, atomics);
    }
    *write = lanes ? race_with_write(visit, write, lanes) : visit->own;
    FOR_RECORDS (read, visit, reads) {
        lanes = racing_lanes(visit, read);
        if (lanes) conflict_write_after_read(&visit->touch, read, lanes);
    }
    if (reads && reads->earlier) list_clear(visit->warp->run, reads);
    if (reads) reads->lanes = 0;
}

static void visit_atomic(Visit *visit, const ShadowPage *page, size_t cell) {
    Record *write = cell_in(page, PLANE_WRITE, cell), *atomics = &page->planes[PLANE_ATOMICS][cell];
    LaneMask lanes = write ? racing_writers(visit, write) : 0;
    if (lanes) conflict_write_after_write(&visit->touch, write, lanes);
    FOR_RECORDS (read, visit, cell_in(page, PLANE_READS, cell)) {
        read->saw_atomics = false;
        if (!are_atomic_together(visit, read) && (lanes = racing_lanes(visit, read)))
            conflict_write_after_read(&visit->touch, read, lanes);
    }
    if (visit->warp->run->module->has_block_atomics) check_atomics(visit, atomics, NULL);
    if (visit->touch.access->instruction->result_used) list_clear(visit->warp->run, atomics);
    remember(visit, atomics);
}

void visit_cell(Visit *visit, const ShadowPage *page) {
    size_t cell = (visit->touch.at % PAGE_BYTES) >> cell_bits(page);
    if (visit->plane == PLANE_READS) visit_read(visit, page, cell);
    if (visit->plane == PLANE_WRITE) visit_write(visit, page, cell);
    if (visit->plane == PLANE_ATOMICS) visit_atomic(visit, page, cell);
}
