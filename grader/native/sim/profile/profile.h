// What the latest launch did: counters, in all and by source line, and one block's trace.
#pragma once

#include "sim/machine/events.h"

extern const Observer COUNTERS;  // its state is a Profile
extern const Observer TRACER;    // its state is a Trace

typedef struct {
    const Kernel *kernel;  // NULL until a launch has run
    Launch launch;
    struct Counters *by_site;        // by Module.sites
    bool *file_ran;                  // by Module.files
    uint64_t (*input_bytes)[LANES];  // what each resident thread has read of the input
} Profile;

typedef struct {
    int64_t wanted_block;  // taken modulo the grid; negative for no trace
    const Module *module;  // NULL if the latest launch was not traced
    uint32_t block;        // the one that was traced
    bool is_truncated;     // it had more events than are kept
    VECTOR(struct TraceEvent) events;
} Trace;

void profile_write(const Profile *profile, const Trace *trace, Json *json, const char *key,
                   bool by_line);
void profile_free(Profile *profile);
// Writes the "trace" key, if there is a trace.
void trace_write(const Trace *trace, Json *json);
void trace_clear(Trace *trace);

// banks.c
enum { SECTOR_BYTES = 32 };

typedef struct {
    uint32_t wavefronts, fewest;  // passes through the banks: made, and needed with no conflict
} BankUse;

BankUse bank_use(const Access *access);
uint32_t sector_count(const Access *access);

static inline uint32_t conflict_ways(BankUse use) {
    if (use.wavefronts == use.fewest) return 1;
    return (use.wavefronts + use.fewest - 1) / use.fewest;
}
