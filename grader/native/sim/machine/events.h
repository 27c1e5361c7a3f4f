// What the machine tells its observers, a warp at a time. It judges nothing itself.
#pragma once

#include "sim/machine/state.h"

typedef struct {
    const char *name;
    Space space;
    Storage *storage;
    uint64_t address;      // generic
    uint64_t start, size;  // in the storage
    bool is_read_only;
    uint32_t element_size;  // 0 if unknown
} Array;

// The lanes of one load, store or atomic that fall in one array. Sent before memory changes.
typedef struct {
    Warp *warp;
    const Instruction *instruction;
    Array array;
    LaneMask lanes;
    uint32_t size;       // bytes a lane
    uint64_t at[LANES];  // in the storage
    const uint64_t *values[MAX_ELEMENTS];
    bool is_input;
    bool is_dense;  // the lanes are neighbours and so are their bytes: the usual case, kept quick
    LaneMask not_all_written;
    LaneMask marked;  // observers add marks to what is read
    Mark marks[MAX_ELEMENTS][LANES];
} Access;

static inline void access_mark(Access *access, uint32_t lane, uint32_t element, Mark mark) {
    if (!(access->marked & lane_bit(lane)))
        for (int i = 0; i < MAX_ELEMENTS; i++) access->marks[i][lane] = 0;
    access->marked |= lane_bit(lane);
    access->marks[element][lane] = graver(access->marks[element][lane], mark);
}

typedef enum {
    ACCESS_OUTSIDE,
    ACCESS_NOWHERE,
    ACCESS_MISALIGNED,
    ACCESS_READ_ONLY,
    ACCESS_CHANGES_INPUT
} AccessFault;

typedef struct {
    const Run *run;
    Party party;
    AccessFault fault;
    const Array *array;  // the nearest; only its space means anything for ACCESS_NOWHERE
    uint64_t address;
} BadAccess;

// Lanes that have completed a shuffle, vote, redux or __syncwarp together.
typedef struct {
    Warp *warp;
    const Instruction *instruction;
    LaneMask lanes, members;
    LaneMask missing;  // members that are alive and will never come
    uint64_t values[LANES];
    uint8_t sources[LANES];  // shuffles
    Mark marks[LANES];
} Collective;

// USE_HOST_COPY is for unwritten bytes that were only moved on their way to the host.
typedef enum { USE_BRANCH, USE_ADDRESS, USE_PRINTED, USE_HOST, USE_HOST_COPY } Use;
typedef enum { STALL_BARRIERS, STALL_POLLING, STALL_STEP_LIMIT } Stall;

typedef struct {
    void (*run_begins)(Run *);
    void (*run_ends)(Run *);
    void (*block_begins)(Block *);
    void (*block_freed)(Block *);
    void (*access)(Access *);
    void (*bad_access)(const BadAccess *);
    void (*fence)(Warp *, const Instruction *, LaneMask);
    void (*barrier)(Block *, int number);  // all have arrived, and none has left
    void (*collective)(Collective *);
    void (*outside_mask)(Warp *, const Instruction *, uint32_t lane, LaneMask members);
    void (*mark_used)(Sim *, Mark, Use, const Instruction *);
    void (*stalled)(Block *, Stall);
    void (*crashed)(Warp *, const Instruction *, const char *message);
} Observer;

// Ends with NULL.
extern const Observer *const OBSERVERS[];

#define EMIT(event, ...)                                                         \
    do {                                                                         \
        for (const Observer *const *observer = OBSERVERS; *observer; observer++) \
            if ((*observer)->event) (*observer)->event(__VA_ARGS__);             \
    } while (0)
