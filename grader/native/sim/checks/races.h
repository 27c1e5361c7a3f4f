// What the race check's files share.
#pragma once

#include "sim/checks/doubts.h"
#include "sim/checks/order.h"
#include "sim/checks/shadow.h"

typedef enum {
    RACE_PLAIN,
    RACE_SAME_VALUE,
    RACE_NO_WRITER_FENCE,
    RACE_NO_READER_FENCE,
    RACE_NARROW_SCOPE
} RaceCause;

// One lane's access to one cell.
typedef struct {
    Access *access;
    uint32_t lane;
    uint64_t at;
    bool is_redundant;  // a store that has raced only to write the value already there
} Touch;

// What is the same for every lane of an access.
typedef struct {
    Touch touch;
    Warp *warp;
    const Instruction *code;
    Record own;
    uint32_t barrier_time;
    bool is_shared;
    Plane plane;
} Visit;

// Shared shadows are not wiped between blocks, so another block's record there means nothing.
static inline bool is_spent(const Visit *visit, const Record *record) {
    if (!record->lanes) return true;
    return record->block == visit->own.block ? record->time < visit->barrier_time
                                             : visit->is_shared;
}

static inline bool is_same_warp(const Record *a, const Record *b) {
    return a->block == b->block && a->warp == b->warp;
}

// Most cells hold nothing but what a barrier has settled, or what this very lane did.
static inline bool is_harmless(const Visit *visit, const Record *record, LaneMask lane) {
    return is_spent(visit, record) || (record->lanes == lane && is_same_warp(record, &visit->own));
}

static inline Record *cell_in(const ShadowPage *page, Plane plane, size_t cell) {
    return page->planes[plane] ? &page->planes[plane][cell] : NULL;
}

// race_cells.c: compares one lane's access with all that a cell remembers, and records it.
void visit_cell(Visit *visit, const ShadowPage *page);

// conflicts.c: what follows when `lanes` of an earlier access are not ordered before a touch.
void conflict_read_after_write(const Touch *read, const Record *write, LaneMask lanes);
void conflict_write_after_write(const Touch *write, const Record *earlier, LaneMask lanes);
void conflict_write_after_read(const Touch *write, const Record *read, LaneMask lanes);

// race_reports.c. `doubt->detail` is a RaceCause, plus RACE_IN_SHARED.
enum { RACE_IN_SHARED = 0x100 };
void report_race(Sim *sim, const Doubt *doubt, Use use, const Instruction *user);

// overtaken.c
void overtaken_note(const Touch *write, const Record *read, LaneMask lanes, const Doubt *race);
void overtaken_mark(Access *load);
