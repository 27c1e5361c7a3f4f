// What the machine's files share, and what sim.c and launch.c drive it with.
#pragma once

#include "sim/machine/events.h"

// An access this near to an allocation is taken for an overrun of it.
enum { ALLOCATION_GAP = 1 << 24 };

typedef void Execute(Warp *warp, const Instruction *instruction, LaneMask lanes);

// heap.c
Allocation *heap_allocate(Machine *machine, uint64_t size, const AllocationOptions *options);
Allocation *heap_nearest(const Machine *machine, uint64_t address);
Allocation *heap_holding(const Machine *machine, uint64_t address, uint64_t size);
void heap_install(Device *device);
void heap_free(Machine *machine);

// copies.c
void copies_install(Device *device);
// Repeats a tile over nearly all of a large allocation, at no cost. False for any other range.
bool cover_memory(Machine *machine, uint64_t to, size_t size, const void *tile, size_t tile_bytes);
void use_stored_taints(Machine *machine, Storage *storage, uint64_t at, uint64_t size);

// modules.c
void modules_install(Device *device);
void modules_free(Machine *machine);
Kernel *kernel_with_id(Machine *machine, int id);

// properties.c
void properties_install(Device *device);
uint32_t kernel_max_threads(const Kernel *kernel);
uint32_t blocks_per_multiprocessor(const Kernel *kernel, uint64_t threads,
                                   uint64_t dynamic_shared_bytes);
uint32_t resident_limit(const Machine *machine, const Kernel *kernel, const Launch *launch);

// run.c. A run's results, and its undo log, last until run_free.
// `drive` runs the blocks: schedule_grid, or something that chooses among them.
Run run_kernel(Machine *machine, const Kernel *kernel, const Launch *launch, uint64_t seed,
               void (*drive)(Run *, void *), void *driver);
// Ends the device's work, as a fault would, if this much more would pass options.budget.
bool is_over_budget(Machine *machine, uint64_t steps, uint64_t bytes);
void run_free(Run *run);
// Records what cannot be simulated, and returns DEVICE_NOT_SUPPORTED.
DeviceStatus give_up(Machine *machine, Site site, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// scheduler.c
void schedule_grid(Run *run, void *unused);
// Runs one block to its end. False if it waits for another, or the run has stopped.
bool run_block_alone(Block *block, uint32_t id, uint64_t most_steps);

// blocks.c
Block *block_create(Run *run, uint32_t slot);
void block_start(Block *block, uint32_t id);
void block_free(Block *block);

// paths.c
void warp_park(Warp *warp, uint32_t pc, LaneMask lanes);
bool warp_pick_path(Warp *warp);
void warp_send(Warp *warp, LaneMask lanes, uint32_t pc);
void warp_wait(Warp *warp, LaneMask lanes);
void warp_wake(Warp *warp, LaneMask lanes);
void note_poll(Warp *warp, const Instruction *instruction, uint64_t address, uint64_t value);

static inline void note_progress(Warp *warp) {
    memset(warp->polls.recent, 0, sizeof warp->polls.recent);
    warp->polls.count = 0;
}

// execute.c
void warp_run(Warp *warp, uint32_t steps);
void warp_give_up(Warp *warp, const Instruction *instruction, const char *what);

// registers.c
void set_lanes(Warp *warp, Operand result, const uint64_t *values, LaneMask lanes);
void set_taints(Warp *warp, Operand result, const Taint *taints, LaneMask lanes);
void use_taints(Warp *warp, const Instruction *instruction, Operand operand, LaneMask lanes,
                Use use);
LaneMask true_lanes(const Warp *warp, Operand predicate);

static inline const uint64_t *row_of(const Warp *warp, Operand operand) {
    const Row *rows =
        operand.kind == OPERAND_REGISTER ? warp->registers : warp->run->module->constants.items;
    return rows[operand.row].lane;
}

static inline LaneMask tainted_lanes(const Warp *warp, Operand operand) {
    return warp->has_taints && operand.kind == OPERAND_REGISTER ? warp->tainted[operand.row] : 0;
}

static inline Taint taint_of(const Warp *warp, Operand operand, uint32_t lane) {
    return tainted_lanes(warp, operand) & lane_bit(lane) ? warp->taints[operand.row][lane] : 0;
}

static inline void clear_taints(Warp *warp, Operand result, LaneMask lanes) {
    if (warp->has_taints) warp->tainted[result.row] &= ~lanes;
}

static inline uint64_t extend(uint64_t bits, uint32_t size, bool is_signed) {
    uint64_t sign = is_signed ? 1ULL << (8 * size - 1) : 0;
    return ((bits & low_bytes(size)) ^ sign) - sign;
}

// addressing.c
bool find_array(Warp *warp, uint32_t lane, uint64_t address, Array *array);
Space space_of(uint64_t generic_address);
// Calls `perform` for each array that the lanes reach. Returns the lanes that reach none.
LaneMask for_each_access(Warp *warp, const Instruction *instruction, LaneMask lanes,
                         void (*perform)(Access *));

// memory.c
void prepare_read(Access *access, Row *loaded);
void prepare_write(Access *access);
void deliver_read(const Access *access, const Row *loaded);
void deliver_garbage(Warp *warp, const Instruction *instruction, LaneMask lanes);

// backdrop.c. Reads straight from the tile if it can. If not, it backs the pages and says false.
bool read_backdrop(Access *access, Row *loaded);

// atomics.c
uint64_t combine_integers(const Instruction *instruction, uint64_t a, uint64_t b);

// collectives.c
void complete_meetings(Warp *warp);
bool abandon_meeting(Warp *warp);

// barriers.c
void release_barriers(Block *block);

// calls.c
void call_stacks_clear(Warp *warp);
void call_stacks_free(Warp *warp);

// builtins.c
bool call_builtin(Warp *warp, const Instruction *instruction, uint32_t lane, const char *symbol);

Execute execute_arithmetic, execute_pack, execute_unpack, execute_special, execute_is_space;
Execute execute_load, execute_load_parameter, execute_store, execute_atomic;
Execute execute_barrier, execute_collective, execute_call, execute_return;
