// From the one path that shared memory and L1 have in common, out through L2 to DRAM.
//
// DRAM follows Little's law. With few bytes in flight a load takes the idle latency, and with many
// it takes bytes / bandwidth. The knee between the two is measured. Loads also vary at random,
// with a long tail, which matters where a barrier waits for the slowest.
#include <math.h>

#include "base/random.h"
#include "model/pipeline.h"

enum { WRITE_QUEUE_NS = 4000 };

static double uniform(Multiprocessor *sm) {
    return (double)((random_next(&sm->random) >> 11) + 1) * 0x1p-53;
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

Wait use_memory_path(Multiprocessor *sm, TimedWarp *warp, const MachineOp *op, double now,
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
