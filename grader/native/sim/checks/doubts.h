// Values that cannot be trusted. nvcc and CUB load such values and throw them away, so a doubt
// becomes a finding only when its value is used.
#pragma once

#include "sim/checks/findings.h"

// When two doubts meet in one value, the later in this list is kept.
typedef enum {
    DOUBT_FLAG = 1,  // a racing volatile read, which is fine if it only steers a wait
    DOUBT_WARNING,
    DOUBT_ERROR,
    DOUBT_RACE,  // explains an unwritten read too: the writer had not got there yet
} Gravity;

typedef struct Doubt Doubt;
struct Doubt {
    // `use` is NULL when it is the host that reads the value.
    void (*report)(Sim *, const Doubt *, Use, const Instruction *use);
    Gravity gravity;
    uint32_t kernel;  // an index, since the list of kernels moves
    Party own, other;
    Place place;
    int detail;  // for `report`
    uint32_t reported_in_run;
    bool is_forgiven;
};

Mark doubt_raise(const Run *run, Doubt doubt);
const Kernel *doubt_kernel(const Sim *sim, const Doubt *doubt);
// Adds the second site, where the value was used, if that is in the same module.
void note_use(Finding *finding, const Kernel *kernel, Use use, const Instruction *instruction);

void doubts_create(Sim *sim);
void doubts_free(Sim *sim);
