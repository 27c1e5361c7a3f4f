// The timed multiprocessor's state, which multiprocessor.c and memory_path.c share. Times are in
// cycles from the launch's start.
#pragma once

#include "model/multiprocessor.h"

enum { SCHEDULERS = 4, MOST_WARPS = 64, MOST_BLOCKS = 32, WARP_START_CYCLES = 2 };

typedef struct {
    Turn *turn;                       // NULL if the slot is free
    uint32_t alive, arrived;          // warps: in all, and at the barrier
    double spin_free;                 // when the next lane can win a compare-and-swap loop
    struct TimedWarp *ticket_holder;  // of a block that `finishes`, while it waits for the others
} TimedBlock;

typedef struct {
    double until;
    uint32_t op;  // what it waits for
    Limit cause;
} Wait;

typedef struct TimedWarp {
    TimedBlock *block;  // NULL if the slot is free
    struct Scheduler *scheduler;
    const Step *step, *end;
    const RecordedAccess *accesses;
    Wait ready;  // for `step`; never, while it is at a barrier
    Wait scoreboards[SCOREBOARDS];
    double issued;                 // its latest instruction
    double last_served;            // when the path to shared memory and L1 is done with it
    double last_load, last_store;  // when they finish
    bool is_at_barrier;
    double spent[LIMITS];
} TimedWarp;

typedef struct Scheduler {
    TimedWarp *warps[MOST_WARPS];  // oldest first
    uint32_t count;
    double free, unit_free[SCHEDULER_UNITS];
    double issued, unit_busy[SCHEDULER_UNITS];  // cycles
    TimedWarp *next;                            // what it will issue, unless `is_stale`
    double next_time;
    bool is_stale;
} Scheduler;

// Bytes on their way to or from DRAM.
typedef struct {
    double done, bytes;
} Flight;

typedef struct {
    Assignment *work;
    const GpuProfile *gpu;
    const MachineOp *ops;
    Timeline *timeline;
    double intervals[SCHEDULER_UNITS], latencies[SCHEDULER_UNITS];
    Scheduler schedulers[SCHEDULERS];
    TimedWarp warps[MOST_WARPS];
    TimedBlock blocks[MOST_BLOCKS];
    uint32_t started, block_count, warp_count;  // turns so far; what is resident
    uint32_t rotor;                             // the scheduler that gets the next warp
    // When each queue is next free.
    double starter_free, path_free, fill_free, control_free, barrier_free, fence_free;
    double atomics_free[MOST_RECORDED_ARRAYS], atomics_busy[MOST_RECORDED_ARRAYS];
    double slice_busy[MOST_RECORDED_ARRAYS];
    VECTOR(Flight) flights;  // a heap, soonest first
    double bytes_in_flight;
    double idle_path_cycles;  // taken by loads and stores that no lane wanted
    uint64_t random;
} Multiprocessor;

static inline double later(double a, double b) {
    return a > b ? a : b;
}

// Joins a queue, and returns the time at which its service ends.
static inline double queue(double *free_at, double now, double service) {
    return *free_at = later(*free_at, now) + service;
}

static inline void note_end(Multiprocessor *sm, double time) {
    sm->timeline->cycles = later(sm->timeline->cycles, time);
}

// memory_path.c. Issues a load, store, atomic or shuffle, and says when its result is ready.
Wait use_memory_path(Multiprocessor *sm, TimedWarp *warp, const MachineOp *op, double now,
                     double *operands_read);
