// The list of observers. To add a check, write its file and name it here.
#include "sim/checks/checks.h"
#include "sim/checks/counters.h"
#include "sim/checks/doubts.h"
#include "sim/checks/trace.h"

extern const Observer BOUNDS_CHECK, UNWRITTEN_CHECK, RACE_CHECK, SHADOW_KEEPER, ORDER_KEEPER,
    BARRIER_CHECK, WARP_MASK_CHECK, PROGRESS_CHECK, DOUBT_REPORTER, COUNTERS, TRACER;

const Observer *const OBSERVERS[] = {
    &BOUNDS_CHECK,  &UNWRITTEN_CHECK, &SHADOW_KEEPER,  &RACE_CHECK,
    &ORDER_KEEPER,  // after the race check: an atomic is not ordered by what it itself acquires
    &BARRIER_CHECK, &WARP_MASK_CHECK, &PROGRESS_CHECK, &DOUBT_REPORTER, &COUNTERS,
    &TRACER,  // last, to see every mark
    NULL,
};

void checks_create(Sim *sim) {
    findings_create(sim);
    doubts_create(sim);
}

void checks_free(Sim *sim) {
    findings_free(sim);
    doubts_free(sim);
    profile_free(sim);
    trace_free(sim);
}
