// Four schedulers each issue at most one instruction a cycle, from the oldest warp that is ready.
// A warp is ready once its last instruction's stall count has passed, and the scoreboards that its
// next one names are clear.
//
// Everything else is a queue that serves in order: the arithmetic units, the path to shared memory
// and L1, the barrier unit, an address's atomics. So an instruction's finishing time is known as
// soon as it issues, and a queue is just the time at which it is next free. What the device shares
// is charged for each of the copies that a block stands for.
//
// DRAM follows Little's law. With few bytes in flight a load takes the idle latency, and with many
// it takes bytes / bandwidth. The knee between the two is measured. Loads also vary at random,
// which matters where a barrier waits for the slowest.
#include "model/multiprocessor.h"

#include <math.h>

#include "base/random.h"

enum { SCHEDULERS = 4, MOST_WARPS = 64, MOST_BLOCKS = 32, OPS_A_LINE = 8, WRITE_QUEUE_NS = 4000 };

typedef struct {
    Turn *turn;  // NULL if the slot is free
    uint32_t alive, arrived;  // warps: in all, and at the barrier
    double spin_free;         // when the next lane can win a compare-and-swap loop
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
    double starter_free, path_free, fill_free, barrier_free, fence_free, fetch_free;
    double atomics_free[MOST_RECORDED_ARRAYS], atomics_busy[MOST_RECORDED_ARRAYS];
    VECTOR(Flight) flights;  // a heap, soonest first
    double bytes_in_flight;
    double dram_wakes;     // no load from DRAM ends before this; 0 until the first
    double addresses_due;  // when the constants with variables' addresses arrive; likewise
    double *lines_due;     // the same for each line of code, or NULL if it is all cached
    uint64_t random;
} Multiprocessor;

static inline double later(double a, double b) {
    return a > b ? a : b;
}

// Joins a queue, and returns the time at which its service ends.
static inline double queue(double *free_at, double now, double service) {
    return *free_at = later(*free_at, now) + service;
}

static double uniform(Multiprocessor *sm) {
    return (double)((random_next(&sm->random) >> 11) + 1) * 0x1p-53;
}

static void note_end(Multiprocessor *sm, double time) {
    sm->timeline->cycles = later(sm->timeline->cycles, time);
}

static void take_off(Multiprocessor *sm, Flight flight) {
    *PUSH(sm->flights) = flight;
    Flight *heap = sm->flights.items;
    uint32_t at = sm->flights.count - 1;
    for (; at && heap[(at - 1) / 2].done > flight.done; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = flight;
    sm->bytes_in_flight += flight.bytes;
}

static void land_until(Multiprocessor *sm, double now) {
    Flight *heap = sm->flights.items;
    while (sm->flights.count && heap[0].done <= now) {
        sm->bytes_in_flight -= heap[0].bytes;
        Flight last = heap[--sm->flights.count];
        uint32_t at = 0;
        for (uint32_t child; (child = 2 * at + 1) < sm->flights.count; at = child) {
            child += child + 1 < sm->flights.count && heap[child + 1].done < heap[child].done;
            if (heap[child].done >= last.done) break;
            heap[at] = heap[child];
        }
        heap[at] = last;
    }
}

// When `bytes`, which are the whole device's, have gone to or come from DRAM.
static double use_dram(Multiprocessor *sm, double now, double bytes, uint32_t lines) {
    const GpuProfile *gpu = sm->gpu;
    land_until(sm, now);
    double idle = gpu->dram_latency_ns + gpu->dram_line_ns * log2(lines);
    double queued = (sm->bytes_in_flight + bytes) / gpu->dram_gbps;
    double mean = idle * pow(1 + pow(queued / idle, gpu->dram_knee), 1 / gpu->dram_knee);
    double luck = gpu->dram_spread * idle * (-log(uniform(sm)) - 1);
    if (!sm->dram_wakes) sm->dram_wakes = now + cycles_in(gpu, idle + gpu->dram_cold_ns);
    double done = now + cycles_in(gpu, later(mean + luck, gpu->l2_latency_ns));
    take_off(sm, (Flight){done, bytes});
    sm->timeline->busy[LIMIT_DRAM] += cycles_in(gpu, bytes / gpu->dram_gbps);
    sm->timeline->dram_bytes += bytes;
    return later(done, sm->dram_wakes);
}

// When sectors have crossed between this multiprocessor and L2.
static double cross_to_l2(Multiprocessor *sm, double now, uint32_t sectors, double copies) {
    double bytes = (double)sectors * SECTOR_BYTES;
    double service = later(bytes / sm->gpu->l1_fill_bytes_per_cycle,
                           cycles_in(sm->gpu, bytes * copies / sm->gpu->l2_gbps));
    sm->timeline->busy[LIMIT_L2] += service;
    return queue(&sm->fill_free, now, service);
}

static Wait load_global(Multiprocessor *sm, TimedWarp *warp, const RecordedAccess *access,
                        double now) {
    const GpuProfile *gpu = sm->gpu;
    double copies = warp->block->turn->copies;
    // Between a warp's two uses of a line, each other warp has loaded as much as it has.
    double between = (double)access->reuse_distance * LINE_BYTES * sm->warp_count;
    uint32_t sectors = access->new_sectors + (between > sm->work->l1_bytes) * access->own_sectors;
    double bytes = uniform(sm) <= sm->work->arrays[access->array].miss_share
                       ? (double)access->fetches * FETCH_BYTES
                       : 0;
    if (between * copies > gpu->l2_bytes) bytes += (double)access->own_sectors * SECTOR_BYTES;
    double done = sectors ? cross_to_l2(sm, now, sectors, copies) : now + gpu->l1_latency;
    if (bytes)
        done = use_dram(sm, done, bytes * copies, access->lines);
    else if (sectors)
        done += cycles_in(gpu, gpu->l2_latency_ns);
    warp->last_load = later(warp->last_load, done);  // a warp's loads return in order
    return (Wait){warp->last_load, .cause = LIMIT_LATENCY};
}

// No one waits for a store, until too many have queued.
static void note_store(Multiprocessor *sm, TimedWarp *warp, double done, Limit cause) {
    warp->last_store = later(warp->last_store, done);
    note_end(sm, done);
    double room = done - cycles_in(sm->gpu, WRITE_QUEUE_NS);
    if (room > warp->ready.until) warp->ready = (Wait){room, warp->step->op, cause};
}

static void store_global(Multiprocessor *sm, TimedWarp *warp, const RecordedAccess *access,
                         double now) {
    double copies = warp->block->turn->copies;
    double done = cross_to_l2(sm, now, access->new_sectors, copies);
    double bytes = smaller((uint64_t)access->fetches * FETCH_BYTES,
                           (uint64_t)access->new_sectors * SECTOR_BYTES) *
                   sm->work->arrays[access->array].write_share * sm->gpu->dram_write_cost;
    if (bytes) done = use_dram(sm, done, bytes * copies, access->lines);
    note_store(sm, warp, done, LIMIT_DRAM);
}

static Wait update_global(Multiprocessor *sm, TimedWarp *warp, const RecordedAccess *access,
                          double now) {
    const GpuProfile *gpu = sm->gpu;
    const ArrayUse *array = &sm->work->arrays[access->array];
    uint32_t repeats = sm->ops[warp->step->op].is_aggregated ? 0 : access->collisions - 1;
    double each = gpu->atomic_ns * access->lines + gpu->atomic_lane_ns * repeats;
    double service = cycles_in(gpu, each) * warp->block->turn->copies / array->atomic_lines;
    if (array->is_cold && !sm->atomics_free[access->array])
        now += cycles_in(gpu, later(gpu->dram_latency_ns - gpu->l2_latency_ns, 0));
    double done = queue(&sm->atomics_free[access->array], now, service);
    sm->atomics_busy[access->array] += service;
    note_store(sm, warp, done, LIMIT_ATOMICS);
    return (Wait){done + cycles_in(gpu, gpu->atomic_latency_ns), .cause = LIMIT_ATOMICS};
}

// How long an instruction keeps the path to shared memory and L1.
static double path_cycles(const GpuProfile *gpu, const MachineOp *op,
                          const RecordedAccess *access) {
    if (op->kind == KIND_SHUFFLE) return gpu->shuffle_interval;
    double least = op->kind == KIND_LOAD ? gpu->access_interval : gpu->store_interval;
    if (!access) return least;
    if (access->space == SPACE_GLOBAL)
        least = later(least, access->lines * gpu->l1_line_interval);
    else if (op->kind == KIND_SPIN)
        return larger(access->wavefronts, access->collisions) * gpu->spin_interval;
    else if (op->kind == KIND_ATOMIC)
        return larger(access->wavefronts, op->is_aggregated ? 1 : access->collisions) *
               gpu->shared_atomic_interval;
    return later(least, access->wavefronts * gpu->wavefront_interval);
}

// Lanes that want one address succeed one at a time, and so do warps.
static double spin(const GpuProfile *gpu, TimedBlock *block, const RecordedAccess *access,
                   double now) {
    double rounds = gpu->spin_latency * access->collisions;
    return access->collisions == access->lanes ? queue(&block->spin_free, now, rounds)
                                               : now + rounds;
}

static Wait use_memory_path(Multiprocessor *sm, TimedWarp *warp, const MachineOp *op, double now,
                            double *operands_read) {
    const GpuProfile *gpu = sm->gpu;
    const Step *step = warp->step;
    const RecordedAccess *access = step->access == NOWHERE ? NULL : &warp->accesses[step->access];
    bool is_global = access && access->space == SPACE_GLOBAL;
    double service = step->is_idle ? gpu->idle_interval : path_cycles(gpu, op, access);
    sm->timeline->busy[is_global ? LIMIT_L1 : LIMIT_SHARED] += service;
    double served = queue(&sm->path_free, now, service);
    *operands_read = served + gpu->idle_latency;
    Wait result = {served + gpu->shared_latency, .cause = LIMIT_SHARED};
    if (step->is_idle)
        result.until = *operands_read;
    else if (op->kind == KIND_SHUFFLE)
        result.until = served + gpu->shuffle_latency;
    else if (access && op->kind == KIND_SPIN)
        result.until = later(served, spin(gpu, warp->block, access, now));
    else if (is_global && op->kind == KIND_LOAD)
        result = load_global(sm, warp, access, served);
    else if (is_global && op->kind == KIND_STORE)
        store_global(sm, warp, access, served);
    else if (is_global)
        result = update_global(sm, warp, access, served);
    return result;
}

static void wait_for(TimedWarp *warp, Wait wait) {
    if (wait.until > warp->ready.until) warp->ready = wait;
}

// Adds what the warp's next instruction must wait for.
static void look_ahead(Multiprocessor *sm, TimedWarp *warp) {
    uint32_t index = warp->step->op;
    const MachineOp *op = &sm->ops[index];
    if (sm->lines_due) {
        double *due = &sm->lines_due[index / OPS_A_LINE];
        if (!*due)
            *due = queue(&sm->fetch_free, warp->ready.until, cycles_in(sm->gpu, sm->gpu->fetch_ns));
        wait_for(warp, (Wait){*due, index, LIMIT_LAUNCHES});
    }
    FOR_LANES (scoreboard, op->waits) wait_for(warp, warp->scoreboards[scoreboard]);
    warp->scheduler->is_stale = true;
}

static void release_barrier(Multiprocessor *sm, TimedBlock *block, double now) {
    if (!block->arrived || block->arrived < block->alive) return;
    block->arrived = 0;
    for (TimedWarp *warp = sm->warps; warp < sm->warps + MOST_WARPS; warp++) {
        if (warp->block != block || !warp->is_at_barrier) continue;
        warp->is_at_barrier = false;
        warp->ready = (Wait){now + sm->gpu->barrier_latency, warp->step[-1].op, LIMIT_BARRIERS};
        look_ahead(sm, warp);
    }
}

static void start_warp(Multiprocessor *sm, TimedBlock *block, uint32_t index, double start) {
    const Route *route = block->turn->routes[index];
    if (!route->count) return;
    TimedWarp *warp = sm->warps;
    while (warp->block) warp++;
    Scheduler *scheduler = &sm->schedulers[sm->rotor++ % SCHEDULERS];
    *warp = (TimedWarp){block, scheduler, route->items, route->items + route->count,
                        block->turn->block->warps[index].accesses.items,
                        .ready = {start, .cause = LIMIT_DEPENDENCIES}, .issued = start};
    scheduler->warps[scheduler->count++] = warp;
    block->alive++;
    sm->warp_count++;
    look_ahead(sm, warp);
}

static int EARLY = -1, ROT;
static void start_blocks(Multiprocessor *sm, double now) {
    Assignment *work = sm->work;
    const GpuProfile *gpu = sm->gpu;
    if (EARLY < 0) EARLY = getenv("EARLY") != NULL, ROT = getenv("NOROT") == NULL;
    while (sm->started < work->turns.count && sm->block_count < work->block_slots &&
           (EARLY ? sm->warp_count : sm->block_count * work->warps) + work->warps <= work->warp_slots) {
        TimedBlock *block = sm->blocks;
        while (block->turn) block++;
        Turn *turn = &work->turns.items[sm->started++];
        double service = later(cycles_in(gpu, gpu->block_start_ns) * turn->copies,
                               gpu->warp_start_interval * work->warps);
        turn->start = queue(&sm->starter_free, now, service) - service;
        sm->timeline->busy[LIMIT_BLOCK_STARTS] += service;
        *block = (TimedBlock){.turn = turn};
        for (uint32_t index = 0; index < work->warps; index++)
            start_warp(sm, block, index, turn->start + gpu->warp_start_interval * index);
        // Or every block's first warp, which often has most to do, would get the same scheduler.
        sm->rotor += ROT && work->warps % SCHEDULERS == 0;
        if (block->alive)
            sm->block_count++;
        else
            block->turn = NULL;
    }
}

static void hand_out_last_ticket(Multiprocessor *sm, double now) {
    for (TimedBlock *block = sm->blocks; block < sm->blocks + MOST_BLOCKS; block++) {
        TimedWarp *warp = block->turn ? block->ticket_holder : NULL;
        if (!warp) continue;
        block->ticket_holder = NULL;
        warp->ready = (Wait){now, warp->step[-1].op, LIMIT_ATOMICS};
        look_ahead(sm, warp);
    }
}

static void end_warp(Multiprocessor *sm, TimedWarp *warp, double now) {
    Scheduler *scheduler = warp->scheduler;
    TimedBlock *block = warp->block;
    uint32_t place = 0;
    while (scheduler->warps[place] != warp) place++;
    scheduler->count--;
    for (; place < scheduler->count; place++) scheduler->warps[place] = scheduler->warps[place + 1];
    scheduler->is_stale = true;
    warp->block = NULL;
    sm->warp_count--;
    note_end(sm, now);
    if (--block->alive) {
        release_barrier(sm, block, now);
    } else {
        for (int i = 0; i < LIMITS; i++) sm->timeline->critical[i] += warp->spent[i];
        block->turn = NULL;
        if (--sm->block_count == 1) hand_out_last_ticket(sm, now);
    }
    start_blocks(sm, now + sm->gpu->block_latency);
}

static void account(Multiprocessor *sm, TimedWarp *warp, uint32_t op, Limit cause, double cycles) {
    const Module *module = sm->work->code->module;
    uint32_t pc = sm->ops[op].pc;
    warp->spent[cause] += cycles;
    if (pc != NOWHERE)
        sm->timeline->by_site[location_of(module, &module->code.items[pc])->site][cause] += cycles;
}

static Wait use_unit(Multiprocessor *sm, TimedWarp *warp, const MachineOp *op, double now) {
    Scheduler *scheduler = warp->scheduler;
    scheduler->unit_free[op->kind] = now + sm->intervals[op->kind];
    scheduler->unit_busy[op->kind] += sm->intervals[op->kind];
    Wait result = {now + sm->latencies[op->kind], .cause = LIMIT_DEPENDENCIES};
    if (!op->reads_address_bank || !sm->work->is_code_cold) return result;
    if (!sm->addresses_due) sm->addresses_due = now + cycles_in(sm->gpu, sm->gpu->dram_latency_ns);
    result = (Wait){later(result.until, sm->addresses_due), warp->step->op, LIMIT_LATENCY};
    if (op->written >= SCOREBOARDS) wait_for(warp, result);
    return result;
}

static void fence(Multiprocessor *sm, TimedWarp *warp, const MachineOp *op, double now) {
    const Instruction *asked = op->pc == NOWHERE ? NULL : &sm->work->code->module->code.items[op->pc];
    double done = now + sm->gpu->shared_latency;
    if (!asked || asked->scope == SCOPE_DEVICE)
        done = queue(&sm->fence_free, later(now, warp->last_store), sm->gpu->fence_interval) +
               sm->gpu->fence_latency;
    wait_for(warp, (Wait){done, warp->step->op, LIMIT_LATENCY});
}

static void hold(TimedWarp *warp, uint32_t scoreboard, Wait wait) {
    wait.op = warp->step->op;
    if (scoreboard < SCOREBOARDS && wait.until > warp->scoreboards[scoreboard].until)
        warp->scoreboards[scoreboard] = wait;
}

static void issue(Multiprocessor *sm, TimedWarp *warp, double now) {
    const Step *step = warp->step;
    const MachineOp *op = &sm->ops[step->op];
    account(sm, warp, warp->ready.op, warp->ready.cause, warp->ready.until - warp->issued);
    account(sm, warp, step->op, LIMIT_ISSUE, now - warp->ready.until);
    warp->issued = now;
    warp->scheduler->free = now + 1;
    warp->scheduler->issued++;
    warp->ready = (Wait){now + op->stall + step->jumps * sm->gpu->branch_latency, step->op,
                         LIMIT_DEPENDENCIES};
    Wait result = {now, .cause = LIMIT_DEPENDENCIES};
    double operands_read = now;
    if (op->kind < SCHEDULER_UNITS)
        result = use_unit(sm, warp, op, now);
    else if (op->kind < KIND_BARRIER)
        result = use_memory_path(sm, warp, op, now, &operands_read);
    else if (op->kind == KIND_FENCE && !step->is_idle)
        fence(sm, warp, op, now);
    hold(warp, op->written, result);
    hold(warp, op->read, (Wait){operands_read, .cause = LIMIT_SHARED});
    if (++warp->step == warp->end) {
        end_warp(sm, warp, now);
        return;
    }
    look_ahead(sm, warp);
    TimedBlock *block = warp->block;
    if (op->kind == KIND_BARRIER && !step->is_idle) {
        warp->is_at_barrier = true;
        warp->ready.until = INFINITY;
        block->arrived++;
        release_barrier(sm, block, queue(&sm->barrier_free, now, sm->gpu->barrier_interval));
    } else if (result.cause == LIMIT_ATOMICS && op->written < SCOREBOARDS && block->turn->finishes &&
               sm->block_count > 1 && !block->ticket_holder) {
        block->ticket_holder = warp;
        warp->ready.until = INFINITY;
    }
}

static void choose_warp(const Multiprocessor *sm, Scheduler *scheduler) {
    scheduler->next_time = INFINITY;
    scheduler->is_stale = false;
    for (uint32_t i = 0; i < scheduler->count && scheduler->next_time > scheduler->free; i++) {
        TimedWarp *warp = scheduler->warps[i];
        if (warp->ready.until >= scheduler->next_time) continue;
        double time = later(warp->ready.until, scheduler->free);
        uint8_t kind = sm->ops[warp->step->op].kind;
        if (kind < SCHEDULER_UNITS) time = later(time, scheduler->unit_free[kind]);
        if (time >= scheduler->next_time) continue;
        scheduler->next_time = time;
        scheduler->next = warp;
    }
}

static void describe_units(Multiprocessor *sm) {
    const GpuProfile *gpu = sm->gpu;
    const double units[SCHEDULER_UNITS][2] = {
        [KIND_INTEGER] = {gpu->integer_interval},
        [KIND_MULTIPLY] = {gpu->multiply_interval},
        [KIND_FLOAT] = {gpu->float_interval},
        [KIND_DOUBLE] = {gpu->double_interval, gpu->double_latency},
        [KIND_FUNCTION] = {gpu->function_interval, gpu->function_latency},
        [KIND_STATE] = {gpu->state_interval, gpu->state_latency},
        [KIND_CONSTANT] = {gpu->constant_interval, gpu->constant_latency},
        [KIND_REDUX] = {gpu->redux_interval, gpu->redux_latency}};
    for (int kind = 0; kind < SCHEDULER_UNITS; kind++) {
        sm->intervals[kind] = units[kind][0];
        sm->latencies[kind] = units[kind][1];
    }
}

static void sum_up(const Multiprocessor *sm, double busy[RESOURCES]) {
    for (const Scheduler *each = sm->schedulers; each < sm->schedulers + SCHEDULERS; each++) {
        busy[LIMIT_ISSUE] = later(busy[LIMIT_ISSUE], each->issued);
        for (int kind = 0; kind < SCHEDULER_UNITS; kind++)
            busy[LIMIT_ISSUE] = later(busy[LIMIT_ISSUE], each->unit_busy[kind]);
    }
    for (int array = 0; array < MOST_RECORDED_ARRAYS; array++)
        busy[LIMIT_ATOMICS] = later(busy[LIMIT_ATOMICS], sm->atomics_busy[array]);
    // They are one path, so whichever uses it more is charged with all of it.
    Limit chief = busy[LIMIT_L1] > busy[LIMIT_SHARED] ? LIMIT_L1 : LIMIT_SHARED;
    busy[chief] = busy[LIMIT_L1] + busy[LIMIT_SHARED];
}

void multiprocessor_run(Assignment *work, Timeline *timeline) {
    Multiprocessor *sm = allocate_zeroed(1, sizeof *sm);
    *sm = (Multiprocessor){
        .work = work, .gpu = work->gpu, .ops = work->code->ops.items, .timeline = timeline};
    if (work->is_code_cold)
        sm->lines_due = allocate_zeroed(work->code->ops.count / OPS_A_LINE + 1, sizeof(double));
    describe_units(sm);
    start_blocks(sm, 0);
    while (sm->block_count) {
        Scheduler *soonest = sm->schedulers;
        for (Scheduler *each = sm->schedulers; each < sm->schedulers + SCHEDULERS; each++) {
            if (each->is_stale || !each->count) choose_warp(sm, each);
            if (each->next_time < soonest->next_time) soonest = each;
        }
        if (isinf(soonest->next_time)) break;  // only a damaged route leaves every warp waiting
        issue(sm, soonest->next, soonest->next_time);
    }
    sum_up(sm, timeline->busy);
    free(sm->flights.items);
    free(sm->lines_due);
    free(sm);
}
