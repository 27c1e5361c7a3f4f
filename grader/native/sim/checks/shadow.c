#include "sim/checks/shadow.h"

#include <stdlib.h>

enum { MAX_DEPTH = 31, MAX_POOL = 1 << 21 };

static Record *new_plane(uint32_t halvings) {
    return allocate_zeroed((PAGE_BYTES / 4) << halvings, sizeof(Record));
}

// The second half of a cell starts with only the head of its list, since a list has one owner.
static void halve_cells(ShadowPage *page) {
    size_t cells = PAGE_BYTES >> cell_bits(page);
    page->halvings++;
    for (int plane = 0; plane < PLANES; plane++) {
        Record *whole = page->planes[plane];
        if (!whole) continue;
        Record *halves = page->planes[plane] = new_plane(page->halvings);
        for (size_t i = 0; i < cells; i++) {
            halves[2 * i] = halves[2 * i + 1] = whole[i];
            halves[2 * i + 1].earlier = halves[2 * i + 1].depth = 0;
        }
        free(whole);
    }
}

ShadowPage *shadow_page(const Access *access, uint64_t at, Plane plane) {
    Storage *storage = access->array.storage;
    if (!storage->shadow) {
        storage->shadow = allocate_zeroed(page_count(storage), sizeof *storage->shadow);
        if (access->array.space == SPACE_GLOBAL)
            *PUSH(access->warp->run->shadows->touched) = storage;
    }
    ShadowPage *page = &storage->shadow[at >> PAGE_BITS];
    while (access->instruction->size < 1U << cell_bits(page)) halve_cells(page);
    if (!page->planes[plane]) page->planes[plane] = new_plane(page->halvings);
    return page;
}

static uint32_t take_from_pool(struct Shadows *shadows) {
    uint32_t position = shadows->free_list;
    if (position) {
        shadows->free_list = shadows->pool.items[position - 1].earlier;
    } else if (shadows->pool.count < MAX_POOL) {
        PUSH(shadows->pool)->lanes = 0;
        position = shadows->pool.count;
    }
    return position;
}

void list_push(Run *run, Record *head, Record record) {
    uint32_t position = head->depth < MAX_DEPTH ? take_from_pool(run->shadows) : 0;
    if (position) run->shadows->pool.items[position - 1] = *head;
    record.earlier = position ? position : head->earlier;
    record.depth = head->depth + (position != 0);
    *head = record;
}

void list_clear(Run *run, Record *head) {
    struct Shadows *shadows = run->shadows;
    for (uint32_t position = head->earlier; position;) {
        Record *freed = &shadows->pool.items[position - 1];
        uint32_t next = freed->earlier;
        freed->earlier = shadows->free_list;
        shadows->free_list = position;
        position = next;
    }
    *head = (Record){0};
}

static void drop_shadow(Storage *storage) {
    for (uint64_t page = 0; storage->shadow && page < page_count(storage); page++)
        for (int plane = 0; plane < PLANES; plane++) free(storage->shadow[page].planes[plane]);
    free(storage->shadow);
    storage->shadow = NULL;
}

static void on_run_begins(Run *run) {
    run->shadows = allocate_zeroed(1, sizeof *run->shadows);
}

// A kernel boundary orders everything, so nothing need be remembered past it.
static void on_run_ends(Run *run) {
    for (uint32_t i = 0; i < run->shadows->touched.count; i++)
        drop_shadow(run->shadows->touched.items[i]);
    free(run->shadows->touched.items);
    free(run->shadows->pool.items);
    free(run->shadows);
}

static void on_block_freed(Block *block) {
    drop_shadow(&block->shared);
}

const Observer SHADOW_KEEPER = {
    .run_begins = on_run_begins, .run_ends = on_run_ends, .block_freed = on_block_freed};
