// One block's events, for technique rules and pictures.
#include "sim/profile/profile.h"

enum { MAX_EVENTS = 20000 };

typedef struct TraceEvent {
    const char *op, *array;
    const Instruction *instruction;
    uint32_t warp, phase, size, conflict;
    LaneMask lanes, tainted;
    bool is_input, has_values;
    uint64_t places[LANES], values[LANES];  // a place is an offset, or a shuffle's source lane
} Event;

void trace_clear(Trace *trace) {
    free(trace->events.items);
    *trace = (Trace){.wanted_block = trace->wanted_block};
}

static void on_run_begins(void *state, Run *run) {
    Trace *trace = state;
    trace_clear(trace);
    trace->module = run->module;
    trace->block = (uint32_t)(trace->wanted_block % run->block_count);
}

// NULL if this event is not to be kept.
static Event *record(Trace *trace, const Warp *warp, const char *op, const Instruction *instruction,
                     LaneMask lanes) {
    if (trace->block != warp->block->id) return NULL;
    trace->is_truncated = trace->events.count == MAX_EVENTS;
    if (trace->is_truncated) return NULL;
    Event *event = PUSH(trace->events);
    *event = (Event){.op = op,
                     .instruction = instruction,
                     .warp = warp->index,
                     .phase = warp->block->phase,
                     .lanes = lanes};
    return event;
}

static void on_access(void *trace, Access *access) {
    static const char *const OPS[2][3] = {{"global-load", "global-store", "global-atomic"},
                                          {"shared-load", "shared-store", "shared-atomic"}};
    const Instruction *instruction = access->instruction;
    bool is_shared = access->array.space == SPACE_SHARED;
    if (!is_shared && access->array.space != SPACE_GLOBAL) return;
    int kind = instruction->op == OP_LOAD ? 0 : instruction->op == OP_STORE ? 1 : 2;
    Event *event = record(trace, access->warp, OPS[is_shared][kind], instruction, access->lanes);
    if (!event) return;
    event->array = access->array.name ? access->array.name : "memory";
    event->size = access->size;
    event->is_input = access->is_input;
    event->conflict = is_shared ? conflict_ways(bank_use(access)) : 0;
    event->tainted = access->tainted;
    event->has_values = true;
    FOR_LANES (lane, access->lanes) {
        event->places[lane] = access->at[lane] - access->array.start;
        for (uint32_t i = 0; i < instruction->elements && i * instruction->size < 8; i++)
            event->values[lane] |= (access->values[i][lane] & low_bytes(instruction->size))
                                   << (8 * i * instruction->size);
    }
}

static void on_fence(void *trace, Warp *warp, const Instruction *instruction, LaneMask lanes) {
    record(trace, warp, "fence", instruction, lanes);
}

static void on_barrier(void *trace, Block *block, int number) {
    record(trace, block->warps, "barrier", block->barriers[number].first.instruction,
           block->warps->existing);
}

static void on_collective(void *trace, Collective *done) {
    Opcode op = done->instruction->op;
    const char *name = op == OP_SHUFFLE        ? "shuffle"
                       : op == OP_WARP_REDUCE  ? "warp-reduce"
                       : op == OP_WARP_BARRIER ? "warp-barrier"
                                               : NULL;
    Event *event = name ? record(trace, done->warp, name, done->instruction, done->lanes) : NULL;
    if (!event || op == OP_WARP_BARRIER) return;
    event->has_values = true;
    FOR_LANES (lane, done->lanes) {
        event->values[lane] = (uint32_t)done->values[lane];
        if (op == OP_SHUFFLE) event->places[lane] = done->sources[lane];
    }
}

const Observer TRACER = {.run_begins = on_run_begins,
                         .access = on_access,
                         .fence = on_fence,
                         .barrier = on_barrier,
                         .collective = on_collective};

static void write_lanes(Json *json, const char *key, const uint64_t *values, LaneMask lanes) {
    json_open(json, key, '[');
    FOR_LANES (lane, lanes) json_uint(json, NULL, values[lane]);
    json_close(json, ']');
}

static void write_event(Json *json, const Module *module, const Event *event) {
    json_open(json, NULL, '{');
    json_string(json, "op", event->op);
    json_uint(json, "warp", event->warp);
    json_uint(json, "lanes", event->lanes);
    json_uint(json, "phase", event->phase);
    json_int(json, "pc", event->instruction - module->code.items);
    write_site(json, site_of(module, event->instruction));
    if (event->array) {
        json_string(json, "array", event->array);
        json_uint(json, "size", event->size);
        write_lanes(json, "offsets", event->places, event->lanes);
        json_bool(json, "input", event->is_input);
        if (event->conflict) json_uint(json, "conflict", event->conflict);
        json_uint(json, "doubtful", event->tainted);
    }
    if (event->has_values) write_lanes(json, "values", event->values, event->lanes);
    if (event->instruction->op == OP_SHUFFLE)
        write_lanes(json, "sources", event->places, event->lanes);
    json_close(json, '}');
}

void trace_write(const Trace *trace, Json *json) {
    if (!trace->module) return;
    json_open(json, "trace", '{');
    json_uint(json, "block", trace->block);
    json_bool(json, "truncated", trace->is_truncated);
    json_open(json, "events", '[');
    for (uint32_t i = 0; i < trace->events.count; i++)
        write_event(json, trace->module, &trace->events.items[i]);
    json_close(json, ']');
    json_close(json, '}');
}
