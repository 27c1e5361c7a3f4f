// How a simulated device is set up.
#pragma once

#include "device/device.h"

typedef enum {
    SCHEDULE_SEEDED,       // one block at a time, in an order drawn from the seed
    SCHEDULE_FORWARD,      // first block, warp and branch first
    SCHEDULE_BACKWARD,     // last first
    SCHEDULE_INTERLEAVED,  // resident warps take short random turns
    SCHEDULE_SPLIT_WARPS,  // as interleaved, and a warp's lanes drift apart
    SCHEDULE_COUNT,
} Schedule;
#define SCHEDULE_NAMES "seeded forward backward interleaved split-warps"

typedef enum { RACES_EVERYWHERE, RACES_IN_GLOBAL_MEMORY, RACES_NOWHERE } RaceScope;
#define RACE_SCOPE_NAMES "all global none"

// Which blocks of a grid may be left out, as sim/sampling.c explains.
typedef enum { SKIP_NONE, SKIP_IDLE, SKIP_ALIKE, SKIP_SIMILAR } Skipping;
#define SKIPPING_NAMES "none idle alike similar"

// Zero asks for the default, in every field.
typedef struct {
    uint64_t seed;
    Schedule schedule;
    int multiprocessors;    // default 4
    uint64_t step_limit;    // warp instructions in one launch; default 2e9
    uint64_t stall_limit;   // the same, with no block finishing; default 2e8
    uint64_t memory_limit;  // bytes of device memory; default 1 GiB
    uint64_t budget;  // warp instructions in all launches; it also caps the memory that is touched
    uint64_t printf_limit;  // calls; later ones print nothing, and cost next to nothing
    RaceScope races;
    Skipping skipping;
    bool records;             // keeps what the time model needs of each launch
    const char *toolkit_dir;  // code from headers under it is blamed on its caller's line
    // Receives what device printf prints.
    void (*print)(void *context, const char *text, size_t length);
    void *print_context;
} SimOptions;
