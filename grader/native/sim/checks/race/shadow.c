// Shadow memory: for each word, the accesses that a later one could race with.
#include "sim/checks/race/race.h"

enum { MAX_DEPTH = 31, MAX_POOL = 1 << 21 };

static Record *new_records(uint32_t halvings) {
    return allocate_zeroed((PAGE_BYTES / 4) << halvings, sizeof(Record));
}

// Two cells cannot share a list's tail, so the upper half of a cell keeps only the newest record.
static void halve_cells(ShadowPage *page) {
    size_t cells = PAGE_BYTES >> cell_bits(page);
    page->halvings++;
    for (int kind = 0; kind < KINDS; kind++) {
        Record *whole = page->records[kind];
        if (!whole) continue;
        Record *halves = page->records[kind] = new_records(page->halvings);
        for (size_t i = 0; i < cells; i++) {
            halves[2 * i] = halves[2 * i + 1] = whole[i];
            halves[2 * i + 1].earlier = halves[2 * i + 1].depth = 0;
        }
        free(whole);
    }
}

ShadowPage *shadow_pages(Shadow *shadow, const Access *access) {
    const Storage *storage = access->array.storage;
    uint64_t index = access->warp->block->slot;
    if (access->array.space == SPACE_GLOBAL) {
        uint64_t *position = map_slot(&shadow->positions, storage->address);
        if (!*position) *position = shadow->storages.count, PUSH(shadow->storages)->pages = NULL;
        index = *position;
    }
    StorageShadow *found = &shadow->storages.items[index];
    if (!found->pages)
        *found = (StorageShadow){allocate_zeroed(page_count(storage), sizeof(ShadowPage)),
                                 page_count(storage)};
    return found->pages;
}

ShadowPage *shadow_page(const Visit *visit, uint64_t at, AccessKind kind) {
    ShadowPage *page = &visit->pages[at >> PAGE_BITS];
    while (visit->access->instruction->size < 1U << cell_bits(page)) halve_cells(page);
    if (!page->records[kind]) page->records[kind] = new_records(page->halvings);
    return page;
}

static uint32_t take_from_pool(Shadow *shadow) {
    uint32_t position = shadow->free_list;
    if (position) {
        shadow->free_list = shadow->pool.items[position - 1].earlier;
    } else if (shadow->pool.count < MAX_POOL) {
        PUSH(shadow->pool)->lanes = 0;
        position = shadow->pool.count;
    }
    return position;
}

void list_push(Shadow *shadow, Record *head, Record record) {
    uint32_t position = head->depth < MAX_DEPTH ? take_from_pool(shadow) : 0;
    if (position) shadow->pool.items[position - 1] = *head;
    record.earlier = position ? position : head->earlier;
    record.depth = head->depth + (position != 0);
    *head = record;
}

void list_clear(Shadow *shadow, Record *head) {
    for (uint32_t position = head->earlier; position;) {
        Record *freed = &shadow->pool.items[position - 1];
        uint32_t next = freed->earlier;
        freed->earlier = shadow->free_list;
        shadow->free_list = position;
        position = next;
    }
    *head = (Record){0};
}

void shadow_begin(Shadow *shadow, const Run *run) {
    *shadow = (Shadow){0};
    for (uint32_t slot = 0; slot < run->resident_limit; slot++)
        PUSH(shadow->storages)->pages = NULL;
}

void shadow_free(Shadow *shadow) {
    for (uint32_t i = 0; i < shadow->storages.count; i++) {
        StorageShadow storage = shadow->storages.items[i];
        for (uint64_t page = 0; page < storage.page_count; page++)
            for (int kind = 0; kind < KINDS; kind++) free(storage.pages[page].records[kind]);
        free(storage.pages);
    }
    free(shadow->storages.items);
    free(shadow->pool.items);
    map_free(&shadow->positions);
}
