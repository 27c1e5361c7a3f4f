// Works out which machine instructions a warp ran, from the PTX instructions that it ran.
#pragma once

#include "model/machine_code.h"
#include "sim/profile/recording.h"

typedef struct {
    uint32_t op;      // in MachineCode.ops
    uint32_t access;  // in RecordedWarp.accesses, or NOWHERE
    bool is_idle;     // its predicate is false in every lane
    bool jumps;       // the next step is not the next instruction
} Step;

typedef VECTOR(Step) Route;

typedef struct Aligner Aligner;

Aligner *aligner_create(const MachineCode *code);
// Warps that took the same path share one route, which lasts until aligner_forget.
const Route *aligner_route(Aligner *aligner, const RecordedWarp *warp);
// Frees the routes, if they have grown large.
void aligner_forget(Aligner *aligner);
void aligner_free(Aligner *aligner);
