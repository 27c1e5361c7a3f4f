// Times one multiprocessor, cycle by cycle, with the device's shared limits around it.
#pragma once

#include "model/alignment.h"
#include "model/gpu_profile.h"

// What can hold a launch back. The first few are resources, and the rest are kinds of waiting.
typedef enum {
    LIMIT_DRAM,
    LIMIT_L2,
    LIMIT_L1,
    LIMIT_SHARED,
    LIMIT_ISSUE,
    LIMIT_ATOMICS,
    LIMIT_BLOCK_STARTS,
    RESOURCES,
    LIMIT_LATENCY = RESOURCES,  // for global memory
    LIMIT_BARRIERS,
    LIMIT_DEPENDENCIES,  // for an earlier instruction's result
    LIMIT_LAUNCHES,
    LIMITS,
} Limit;

// How the launch as a whole uses an array of global memory.
typedef struct {
    double miss_share;     // of a block's first loads of a sector, those that go on to DRAM
    double write_share;    // of its stores, those that reach DRAM before the launch ends
    double atomic_slices;  // of L2, over which its atomics are spread
    bool is_cold;          // nothing has brought it into L2
} ArrayUse;

// A block for this multiprocessor to run, which stands for one on each of the others too.
typedef struct {
    const RecordedBlock *block;
    const Route **routes;  // by warp
    double copies;         // how many such blocks the device runs at that time
    bool finishes;         // it draws the last ticket, so only when all the others are done
    double start;          // the result: the cycle at which it began
} Turn;

typedef struct {
    const GpuProfile *gpu;
    const MachineCode *code;
    const ArrayUse *arrays;
    uint32_t warps;        // in a block
    uint32_t warp_slots;   // that the registers leave room for
    uint32_t block_slots;  // that shared memory leaves room for
    double
        farness;  // 1 if the multiprocessor furthest from memory sets the time, 0 if the mean does
    double l1_bytes;
    uint32_t stack_bytes;      // of each thread's local arrays
    double stack_write_share;  // of stores to those, the share that L2 passes on to DRAM
    VECTOR(Turn) turns;
} Assignment;

typedef struct {
    double cycles;
    double busy[RESOURCES];     // in cycles
    double critical[LIMITS];    // what the last warp of each block spent its time on
    double (*by_site)[LIMITS];  // the same for all warps, by source line; the caller's memory
    double slice_cycles;        // for which atomics keep the busiest slice of L2 from serving loads
    double dram_bytes;          // for the whole device
} Timeline;

void multiprocessor_run(Assignment *work, Timeline *timeline);
