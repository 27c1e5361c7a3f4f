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
// with a long tail, which matters where a barrier waits for the slowest.
#include "model/multiprocessor.h"

#include <math.h>

#include "base/random.h"

enum {
    SCHEDULERS = 4,
    MOST_WARPS = 64,
    MOST_BLOCKS = 32,
    WRITE_QUEUE_NS = 4000,
    WARP_START_CYCLES = 2
};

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
static double use_dram(Multiprocessor *sm, double now, double bytes, const RecordedAccess *access) {
    const GpuProfile *gpu = sm->gpu;
    sm->timeline->dram_bytes += bytes;
    if (access->is_scattered) bytes *= gpu->dram_scatter_cost;  // each piece opens a row of its own
    land_until(sm, now);
    double idle = gpu->dram_latency_ns + gpu->dram_far_ns * sm->work->farness +
                  gpu->dram_line_ns * log2(access->lines);
    double queued = (sm->bytes_in_flight + bytes) / gpu->dram_gbps;
    double mean = idle * pow(1 + pow(queued / idle, gpu->dram_knee), 1 / gpu->dram_knee);
    double spread = gpu->dram_spread * idle + gpu->dram_load_spread * fmin(mean - idle, idle);
    double exponential = -log(uniform(sm));
    double luck = spread * (exponential * exponential / 2 - 1);  // its mean is 0
    double done = now + cycles_in(gpu, later(mean + luck, gpu->l2_latency_ns));
    take_off(sm, (Flight){done, bytes});
    sm->timeline->busy[LIMIT_DRAM] += cycles_in(gpu, bytes / gpu->dram_gbps);
    return done;
}

// When sectors have crossed between this multiprocessor and L2.
static double cross_to_l2(Multiprocessor *sm, double now, uint32_t sectors, double copies,
                          bool is_store) {
    double bytes = (double)sectors * SECTOR_BYTES;
    double gbps = is_store ? sm->gpu->l2_write_gbps : sm->gpu->l2_gbps;
    double service =
        later(bytes / sm->gpu->l1_fill_bytes_per_cycle, cycles_in(sm->gpu, bytes * copies / gbps));
    sm->timeline->busy[LIMIT_L2] += service;
    return queue(&sm->fill_free, now, service);
}

static Wait load_global(Multiprocessor *sm, TimedWarp *warp, const RecordedAccess *access,
                        double now) {
    const GpuProfile *gpu = sm->gpu;
    double copies = warp->block->turn->copies;
    // Between a warp's two uses of a line, each other warp has loaded as much as it has.
    double between =
        (double)LINE_BYTES * smaller((uint64_t)access->reuse_distance * sm->warp_count,
                                     warp->block->turn->block->lines.count * sm->block_count);
    uint32_t sectors = access->new_sectors + (between > sm->work->l1_bytes) * access->old_sectors;
    double bytes = uniform(sm) <= sm->work->arrays[access->array].miss_share
                       ? (double)access->fetches * FETCH_BYTES
                       : 0;
    if (between * copies > gpu->l2_bytes) bytes += (double)access->old_sectors * SECTOR_BYTES;
    double filling = sectors * gpu->l1_fill_interval;
    sm->path_free += filling;
    sm->timeline->busy[LIMIT_L1] += filling;
    double done = sectors ? cross_to_l2(sm, now, sectors, copies, false) : now + gpu->l1_latency;
    if (bytes)
        done = use_dram(sm, done, bytes * copies, access);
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
    double done = cross_to_l2(sm, now, access->new_sectors, copies, true);
    double bytes = access->dirtied * SECTOR_BYTES * sm->gpu->dram_write_cost;
    if (access->is_partial) bytes += access->fetches * FETCH_BYTES;  // the rest must first be read
    bytes *= sm->work->arrays[access->array].write_share;
    if (bytes) done = use_dram(sm, done, bytes * copies, access);
    note_store(sm, warp, done, LIMIT_DRAM);
}

static Wait update_global(Multiprocessor *sm, TimedWarp *warp, const RecordedAccess *access,
                          double now) {
    const GpuProfile *gpu = sm->gpu;
    const ArrayUse *array = &sm->work->arrays[access->array];
    const MachineOp *op = &sm->ops[warp->step->op];
    const Instruction *asked = &sm->work->code->module->code.items[op->pc];
    bool is_slow = asked->is_float || (asked->size == 8 && asked->result_used);
    uint32_t passes = access->lines + (op->is_aggregated ? 0 : access->collisions - 1);
    double each = passes * (is_slow ? gpu->slow_atomic_ns : gpu->atomic_ns);
    double crowding = warp->block->turn->copies / array->atomic_slices;
    double service = cycles_in(gpu, each) * crowding;
    if (array->is_cold && !sm->atomics_free[access->array])
        now += cycles_in(gpu, later(gpu->dram_latency_ns - gpu->l2_latency_ns, 0));
    double done = queue(&sm->atomics_free[access->array], now, service);
    sm->atomics_busy[access->array] += service;
    double slots = (double)larger(passes, access->new_sectors / 2);
    sm->slice_busy[access->array] += cycles_in(gpu, slots * gpu->atomic_ns) * crowding;
    note_store(sm, warp, done, LIMIT_ATOMICS);
    return (Wait){done + cycles_in(gpu, gpu->atomic_latency_ns), .cause = LIMIT_ATOMICS};
}

// Local memory is cached in L1, but every store also goes on to L2.
static Wait use_stack(Multiprocessor *sm, TimedWarp *warp, const MachineOp *op, double now) {
    const Instruction *asked = op->is_anchor ? &sm->work->code->module->code.items[op->pc] : NULL;
    uint32_t sectors = asked ? asked->size * asked->elements : 4;
    bool fits = (double)sm->work->stack_bytes * LANES * sm->warp_count <= sm->work->l1_bytes;
    if (op->kind == KIND_LOAD && fits) return (Wait){now + sm->gpu->l1_latency, .cause = LIMIT_L1};
    double done = cross_to_l2(sm, now, sectors, warp->block->turn->copies, op->kind == KIND_STORE);
    if (op->kind == KIND_STORE) {
        double bytes =
            sectors * SECTOR_BYTES * sm->work->stack_write_share * sm->gpu->dram_write_cost;
        if (bytes)
            done = use_dram(sm, done, bytes * warp->block->turn->copies,
                            &(RecordedAccess){.lines = 1});
        note_store(sm, warp, done, LIMIT_L2);
    }
    return (Wait){done + cycles_in(sm->gpu, sm->gpu->l2_latency_ns), .cause = LIMIT_L2};
}

// How long an instruction keeps the path to shared memory and L1.
static double path_cycles(const GpuProfile *gpu, const MachineOp *op,
                          const RecordedAccess *access) {
    if (op->kind == KIND_SHUFFLE) return gpu->shuffle_interval;
    double least = gpu->wavefront_interval;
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
    double service = path_cycles(gpu, op, access);
    sm->timeline->busy[is_global ? LIMIT_L1 : LIMIT_SHARED] += service;
    if (step->is_idle) sm->idle_path_cycles += service;
    double served = warp->last_served = queue(&sm->path_free, now, service);
    note_end(sm, served);
    *operands_read = served + gpu->shared_latency / 2;
    Wait result = {served + gpu->shared_latency, .cause = LIMIT_SHARED};
    if (op->kind == KIND_SHUFFLE)
        result.until = served + gpu->shuffle_latency;
    else if (op->is_local && !step->is_idle)
        result = use_stack(sm, warp, op, served);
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
    const MachineOp *op = &sm->ops[warp->step->op];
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
    *warp = (TimedWarp){block,
                        scheduler,
                        route->items,
                        route->items + route->count,
                        block->turn->block->warps[index].accesses.items,
                        .ready = {start, .cause = LIMIT_DEPENDENCIES},
                        .issued = start};
    scheduler->warps[scheduler->count++] = warp;
    block->alive++;
    sm->warp_count++;
    look_ahead(sm, warp);
}

static void start_blocks(Multiprocessor *sm, double now) {
    Assignment *work = sm->work;
    const GpuProfile *gpu = sm->gpu;
    while (sm->started < work->turns.count && sm->block_count < work->block_slots &&
           (sm->block_count + 1) * work->warps <= work->warp_slots) {
        TimedBlock *block = sm->blocks;
        while (block->turn) block++;
        Turn *turn = &work->turns.items[sm->started++];
        double service = cycles_in(gpu, gpu->block_start_ns) * turn->copies;
        // The rate is the whole device's, so one multiprocessor may take two blocks at once.
        turn->start = later(now, queue(&sm->starter_free, now - service, service) - service);
        sm->timeline->busy[LIMIT_BLOCK_STARTS] += service;
        *block = (TimedBlock){.turn = turn};
        for (uint32_t index = 0; index < work->warps; index++)
            start_warp(sm, block, index, turn->start + index * WARP_START_CYCLES);
        // Or every block's first warp, which often has most to do, would get the same scheduler.
        sm->rotor += work->warps % SCHEDULERS == 0;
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
        start_blocks(sm, now + sm->gpu->block_latency);
    }
}

static void account(Multiprocessor *sm, TimedWarp *warp, uint32_t op, Limit cause, double cycles) {
    const Module *module = sm->work->code->module;
    uint32_t pc = sm->ops[op].pc;
    warp->spent[cause] += cycles;
    if (pc != NOWHERE)
        sm->timeline->by_site[location_of(module, &module->code.items[pc])->site][cause] += cycles;
}

// A barrier cannot overtake the warp's stores.
static double arrive(Multiprocessor *sm, const TimedWarp *warp, double now) {
    return later(queue(&sm->barrier_free, now, sm->gpu->barrier_interval),
                 warp->last_served + sm->gpu->barrier_store_latency);
}

static Wait use_unit(Multiprocessor *sm, TimedWarp *warp, const MachineOp *op, double now) {
    Scheduler *scheduler = warp->scheduler;
    double interval = sm->intervals[op->kind] * (1 + op->is_wide);
    scheduler->unit_free[op->kind] = now + interval;
    scheduler->unit_busy[op->kind] += interval;
    if (op->kind == KIND_CONSTANT || op->kind == KIND_STATE)  // the schedulers share their unit
        now = queue(&sm->control_free, now, sm->gpu->control_interval) - sm->gpu->control_interval;
    return (Wait){now + sm->latencies[op->kind], .cause = LIMIT_DEPENDENCIES};
}

static void fence(Multiprocessor *sm, TimedWarp *warp, const MachineOp *op, double now) {
    const Instruction *asked =
        op->pc == NOWHERE ? NULL : &sm->work->code->module->code.items[op->pc];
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
    warp->scheduler->free = now + 1 + op->is_wide * sm->gpu->wide_issue +
                            (op->kind == KIND_FUNCTION) * sm->gpu->function_issue +
                            step->jumps * sm->gpu->branch_issue;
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
        release_barrier(sm, block, arrive(sm, warp, now));
    } else if (result.cause == LIMIT_ATOMICS && op->written < SCOREBOARDS &&
               block->turn->finishes && sm->block_count > 1 && !block->ticket_holder) {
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
        [KIND_STATE] = {0, gpu->state_latency},
        [KIND_CONSTANT] = {0, gpu->constant_latency},
        [KIND_REDUX] = {gpu->redux_interval, gpu->redux_latency}};
    for (int kind = 0; kind < SCHEDULER_UNITS; kind++) {
        sm->intervals[kind] = units[kind][0];
        sm->latencies[kind] = units[kind][1];
    }
}

static void sum_up(const Multiprocessor *sm, Timeline *timeline) {
    double *busy = timeline->busy;
    for (const Scheduler *each = sm->schedulers; each < sm->schedulers + SCHEDULERS; each++) {
        busy[LIMIT_ISSUE] = later(busy[LIMIT_ISSUE], each->issued);
        for (int kind = 0; kind < SCHEDULER_UNITS; kind++)
            busy[LIMIT_ISSUE] = later(busy[LIMIT_ISSUE], each->unit_busy[kind]);
    }
    for (int array = 0; array < MOST_RECORDED_ARRAYS; array++) {
        busy[LIMIT_ATOMICS] = later(busy[LIMIT_ATOMICS], sm->atomics_busy[array]);
        timeline->slice_cycles = later(timeline->slice_cycles, sm->slice_busy[array]);
    }
    // They are one path, so whichever uses it more is charged with all of it.
    Limit chief = busy[LIMIT_L1] > busy[LIMIT_SHARED] ? LIMIT_L1 : LIMIT_SHARED;
    double path = busy[LIMIT_L1] + busy[LIMIT_SHARED];
    // If it mostly carries idle warps' instructions, the cure is to issue fewer.
    if (chief == LIMIT_SHARED && 3 * sm->idle_path_cycles > 2 * busy[LIMIT_SHARED]) {
        busy[LIMIT_SHARED] -= sm->idle_path_cycles;
        chief = LIMIT_ISSUE;
    }
    busy[chief] = later(busy[chief], path);
}

void multiprocessor_run(Assignment *work, Timeline *timeline) {
    Multiprocessor *sm = allocate_zeroed(1, sizeof *sm);
    *sm = (Multiprocessor){
        .work = work, .gpu = work->gpu, .ops = work->code->ops.items, .timeline = timeline};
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
    sum_up(sm, timeline);
    free(sm->flights.items);
    free(sm);
}
