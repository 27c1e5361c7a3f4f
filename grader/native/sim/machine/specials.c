// Special registers: threadIdx, blockIdx and their kind.
#include "sim/machine/machine.h"

static void read_thread_index(const Warp *warp, int axis, Row *row) {
    const uint32_t *size = warp->run->launch->block;
    uint32_t first = warp->index * LANES, stride = axis == 0   ? 1
                                                   : axis == 1 ? size[0]
                                                               : size[0] * size[1];
    for (uint32_t lane = 0; lane < LANES; lane++)
        row->lane[lane] = (first + lane) / stride % size[axis];
}

static LaneMask relative_lanes(uint32_t lane, int which) {
    LaneMask own = lane_bit(lane), below = own - 1;
    return (which & LANES_BELOW ? below : 0) | (which & LANES_OWN ? own : 0) |
           (which & LANES_ABOVE ? ~(own | below) : 0);
}

static uint64_t warp_wide_value(const Warp *warp, const Instruction *instruction, LaneMask lanes) {
    const Run *run = warp->run;
    int detail = (int)instruction->offset, multiprocessors = run->machine->options.multiprocessors;
    switch (instruction->variant) {
        case SPECIAL_BLOCK_SIZE: return run->launch->block[detail];
        case SPECIAL_BLOCK: return warp->block->position[detail];
        case SPECIAL_GRID_SIZE: return run->launch->grid[detail];
        case SPECIAL_WARP: return warp->index;
        // Whichever lanes the schedule has left together: under split-warps, a random few.
        case SPECIAL_ACTIVE_MASK: return lanes;
        case SPECIAL_MULTIPROCESSOR: return warp->block->id % multiprocessors;
        case SPECIAL_MULTIPROCESSORS: return multiprocessors;
        case SPECIAL_CLOCK: return run->steps;
        case SPECIAL_WORKSPACE:
            return run->launch->cooperative ? (uint32_t)(run->machine->grid_workspace >> detail)
                                            : 0;
        case SPECIAL_DYNAMIC_SHARED: return run->launch->shared_bytes;
        default: return run->launch->shared_bytes + run->kernel->static_shared_bytes;
    }
}

void execute_special(Warp *warp, const Instruction *instruction, LaneMask lanes) {
    Row row;
    if (instruction->variant == SPECIAL_THREAD) {
        if (instruction->offset == 0 && warp->run->launch->block[0] == warp->run->block_threads) {
            set_affine(warp, instruction->result[0], warp->index * LANES, 1, lanes);
            return;
        }
        read_thread_index(warp, (int)instruction->offset, &row);
    } else if (instruction->variant == SPECIAL_LANE) {
        for (uint32_t lane = 0; lane < LANES; lane++) row.lane[lane] = lane;
    } else if (instruction->variant == SPECIAL_LANE_MASK) {
        for (uint32_t lane = 0; lane < LANES; lane++)
            row.lane[lane] = relative_lanes(lane, (int)instruction->offset);
    } else {
        set_affine(warp, instruction->result[0], warp_wide_value(warp, instruction, lanes), 0,
                   lanes);
        return;
    }
    set_lanes(warp, instruction->result[0], row.lane, lanes);
}
