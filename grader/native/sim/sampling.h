// Runs a large grid by running a few of its blocks, and standing in for the rest.
#pragma once

#include "sim/machine/machine.h"

typedef struct {
    struct Footprint *recording;  // of the block that is running
    Block *block;                 // reused for each one that runs
    uint64_t schedule;            // the random state that each starts from
    bool has_given_up;            // the launch must be undone, and run whole
    uint64_t blocks_run, skipped_blocks;
    uint64_t skipped_input_bytes;  // what the skipped blocks would have loaded
} Sampler;

extern const Observer FOOTPRINT_RECORDER;  // its state is the Sampler

bool is_worth_sampling(const Machine *machine, const Launch *launch);
// A driver for run_kernel, with the Sampler as its context.
void sample_grid(Run *run, void *state);
