// For each word of memory, the accesses that a later one could race with.
#pragma once

#include "sim/checks/knowledge.h"
#include "sim/machine/events.h"

// One instruction's access by some lanes of one warp. With no lanes, it is empty.
typedef struct {
    uint32_t block, time;
    LaneMask lanes;
    uint32_t pc : 20, warp : 5, depth : 5;
    uint32_t is_redundant : 1;  // a write that raced only to store the value already there
    uint32_t saw_atomics : 1;   // a synchronising read, with no atomic after it
    uint32_t earlier;           // the next in the word's list, as a position in the pool
} Record;

// Each kind has a plane of its own, made on first touch, so read-only data costs one.
typedef enum { PLANE_WRITE, PLANE_READS, PLANE_ATOMICS, PLANES } Plane;

typedef struct ShadowPage {
    Record *planes[PLANES];
    uint32_t halvings;  // a cell is 4 bytes, halved whenever a narrower access touches the page
} ShadowPage;

struct Shadows {
    VECTOR(Record) pool;
    uint32_t free_list;
    VECTOR(Storage *) touched;
};

static inline uint32_t cell_bits(const ShadowPage *page) {
    return 2 - page->halvings;
}

static inline Deed deed_of(const Record *record) {
    return (Deed){record->block, record->warp, record->time, record->lanes};
}

static inline Record *record_before(const Run *run, const Record *record) {
    return record->earlier ? &run->shadows->pool.items[record->earlier - 1] : NULL;
}

// The page that holds `at`, with cells narrow enough for the access and with this plane present.
ShadowPage *shadow_page(const Access *access, uint64_t at, Plane plane);
// Makes `record` the head of a list. A full list loses its old head.
void list_push(Run *run, Record *head, Record record);
void list_clear(Run *run, Record *head);
