// An arena, a growing array and a hash map. Running out of host memory ends the process.
#pragma once

#include "base/standard.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

_Noreturn void out_of_memory(void);
void *allocate_zeroed(size_t count, size_t size);
// A zero byte follows the copy, so that copied text is a string.
void *allocate_copy(const void *bytes, size_t size);

static inline uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t round_up(uint64_t value, uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

// Part of a longer string, so no NUL ends it.
typedef struct {
    const char *text;
    size_t length;
} Substring;

// Zeroed memory that is freed all at once.
typedef struct {
    struct ArenaChunk *chunk;
    size_t total_bytes;
} Arena;

void *arena_allocate(Arena *arena, size_t size);
char *arena_text(Arena *arena, const char *text, size_t length);
void arena_free(Arena *arena);

#define VECTOR(Type)              \
    struct {                      \
        Type *items;              \
        uint32_t count, capacity; \
    }

void *vector_make_room(void *items, uint32_t count, uint32_t *capacity, size_t item_size);

// Appends a zeroed item and points to it. Earlier pointers into the vector may dangle.
#define PUSH(vector)                                                                       \
    ((vector).items = vector_make_room((vector).items, (vector).count, &(vector).capacity, \
                                       sizeof(__typeof__(*(vector).items))),               \
     &(vector).items[(vector).count++])

// From 64-bit keys to 64-bit values. An absent key has the value 0.
typedef struct {
    struct MapSlot *slots;
    size_t count, capacity;
} Map;

uint64_t map_get(const Map *map, uint64_t key);
uint64_t *map_slot(Map *map, uint64_t key);
void *map_get_pointer(const Map *map, uint64_t key);
void map_set_pointer(Map *map, uint64_t key, void *pointer);
void map_free(Map *map);

uint64_t hash_text(const char *text, size_t length);
uint64_t hash_pair(uint64_t first, uint64_t second);
