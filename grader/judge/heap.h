// The judge's own memory. Every size is bounded first, so running out is the machine's failure.
#ifndef JUDGE_HEAP_H
#define JUDGE_HEAP_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void *heap_checked(void *memory) {
    if (memory) return memory;
    fputs("the judge ran out of memory\n", stderr);
    exit(3);
}

// Zeroed, with a zero byte after the end, so that copied text is a string.
static inline void *heap_allocate(size_t size) {
    return heap_checked(calloc(1, size + 1));
}

static inline void *heap_copy(const void *bytes, size_t size) {
    return memcpy(heap_allocate(size), bytes, size);
}

// Makes room for one more item in an array of `count`, by doubling at each power of two.
static inline void *heap_grow(void *items, size_t count, size_t item_size) {
    if (count & (count - 1)) return items;
    return heap_checked(realloc(items, (count ? 2 * count : 1) * item_size));
}

#endif
