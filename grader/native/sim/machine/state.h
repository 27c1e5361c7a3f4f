// The machine's state, from the device down to one warp.
#pragma once

#include "sim/machine/storage.h"
#include "sim/ptx/module.h"
#include "sim/sim.h"

// A small compute 8.0 device.
enum {
    MAX_BLOCK_THREADS = 1024,
    MAX_BLOCK_DEPTH = 64,
    MAX_GRID_HEIGHT = 65535,
    MULTIPROCESSOR_THREADS = 2048,
    MULTIPROCESSOR_BLOCKS = 32,
    MULTIPROCESSOR_SHARED_BYTES = 164 << 10,
    DEFAULT_SHARED_BYTES = 48 << 10,
    RESERVED_SHARED_BYTES = 1 << 10,
    MAX_SHARED_BYTES = MULTIPROCESSOR_SHARED_BYTES - RESERVED_SHARED_BYTES,
    FRAME_ALIGNMENT = 16,
    BARRIERS = 16,
    POLL_LIMIT = 10000,
};

typedef uint32_t LaneMask;

#define FOR_LANES(lane, mask)                 \
    for (LaneMask lane##_left = (mask), lane; \
         lane##_left && ((lane) = first_lane(lane##_left), 1); lane##_left &= lane##_left - 1)

static inline uint32_t first_lane(LaneMask lanes) {
    return (uint32_t)__builtin_ctz(lanes);
}

// Without a popcnt target, the compiler's builtin is a slower call.
static inline uint32_t lane_count(LaneMask lanes) {
    lanes -= (lanes >> 1) & 0x55555555U;
    lanes = (lanes & 0x33333333U) + ((lanes >> 2) & 0x33333333U);
    return (((lanes + (lanes >> 4)) & 0x0F0F0F0FU) * 0x01010101U) >> 24;
}

static inline LaneMask lane_bit(uint32_t lane) {
    return 1U << lane;
}

typedef struct {
    Storage storage;
    const char *name;       // given by the judge or the program
    const char *argument;   // otherwise, its place among the current launch's arguments
    uint32_t element_size;  // 0 if unknown
    bool is_constant, is_variable;
} Allocation;

// Where a shared array lies in a block's storage.
typedef struct {
    const char *name;
    uint32_t start, size;
} SharedArray;

typedef struct {
    const Module *module;
    const Function *function;
    SharedArray *shared;  // by slot; the dynamic one's size comes from the launch
    uint32_t static_shared_bytes, dynamic_shared_limit, register_count, stack_bytes;
} Kernel;

typedef struct {
    Device device;
    SimOptions options;
    DeviceStatus fault;  // sticks, as on hardware
    Arena text;
    VECTOR(Module *) modules;
    VECTOR(Kernel) kernels;
    VECTOR(Allocation *) allocations;  // by address
    uint64_t next_address, allocated_bytes, garbage_seed, grid_workspace;
    uint64_t input_address, input_size;
    int64_t traced_block;
    uint32_t run_serial;
    const char *case_label;
    struct {
        char message[300];
        Site site;
    } unsupported;
    struct Findings *findings;
    struct Doubts *doubts;
    struct Profile *profile;
    struct Trace *trace;
} Sim;

typedef struct {
    uint64_t instructions, busy_lanes, all_lanes;
} Tally;

// One pass over a launch.
typedef struct {
    Sim *sim;
    const Kernel *kernel;
    const Module *module;
    const Launch *launch;
    uint32_t serial, block_threads, block_count, stray_stores;
    uint64_t steps, steps_at_last_finish, memory_version, random;
    DeviceStatus status;  // anything but OK stops the run
    Storage parameters;
    Tally *tallies;  // by location
    UndoLog undo;
    VECTOR(char) printed;
    struct Order *order;
    struct Shadows *shadows;
    struct Overtaken *overtaken;  // passes from the first run of a launch to the second
} Run;

// Lanes that will run the same instruction next.
typedef struct {
    uint32_t pc;
    LaneMask lanes;
} Path;

// What lanes have brought to a shuffle, vote or __syncwarp while they wait for the rest.
typedef struct {
    LaneMask arrived, members[LANES];
    const Instruction *instruction[LANES];
    uint64_t value[LANES];
    Mark mark[LANES];
} Meeting;

enum { RECENT_POLLS = 4 };

typedef struct Warp {
    Run *run;
    struct Block *block;
    uint32_t index;
    LaneMask existing, alive, waiting, yielded;
    uint32_t pc, rival_rank;  // the running path goes on while it ranks below every other
    LaneMask active;
    uint32_t path_count;
    Path paths[LANES];
    Row *registers;
    bool has_marks;
    LaneMask *marked;  // by register
    Mark (*marks)[LANES];
    Storage local;
    struct CallStack *calls;  // by lane
    Meeting meeting;
    LaneMask at_barrier[BARRIERS], parked_at_barrier[BARRIERS];  // bar.arrive does not park
    struct {
        uint64_t recent[RECENT_POLLS], memory_version;
        uint32_t count, next;
        const Instruction *instruction;
        bool in_this_turn;
    } polls;
    struct WarpOrder *order;
    uint64_t input_bytes[LANES];
} Warp;

// One thread's part in something that a finding describes.
typedef struct {
    const Instruction *instruction;
    uint32_t block, thread;
} Party;

typedef struct {
    uint32_t arrived, expected, votes;  // `expected` is 0 for the whole block
    Mark mark;
    Party first, elsewhere;  // `elsewhere` waits at another barrier than `first`
} Barrier;

typedef struct Block {
    Run *run;
    uint32_t id, position[3], warp_count, alive_threads, phase, open_barriers;
    Storage shared;
    Barrier barriers[BARRIERS];
    struct BlockOrder *order;
    Warp warps[];
} Block;

static inline uint64_t volume(const uint32_t size[3]) {
    return (uint64_t)size[0] * size[1] * size[2];
}

static inline bool is_out_of_steps(const Run *run) {
    const SimOptions *options = &run->sim->options;
    return run->steps > options->step_limit ||
           run->steps - run->steps_at_last_finish > options->stall_limit;
}

static inline Party party_of(const Warp *warp, const Instruction *instruction, uint32_t lane) {
    return (Party){instruction, warp->block->id, warp->index * LANES + lane};
}
