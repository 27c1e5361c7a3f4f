// Writing registers, and the taints that tainted values carry.
#include "sim/machine/machine.h"

MULTIVERSIONED void fill_row(Row *row, RowShape *shape) {
    uint64_t value = shape->base, stride = shape->stride;
    FOR_ALL_LANES (lane) row->lane[lane] = value, value += stride;
    shape->is_stale = false;
}

void forget_shapes(Warp *warp) {
    for (uint32_t row = 0; row < warp->run->kernel->register_count; row++) {
        RowShape *shape = &warp->shapes[OPERAND_REGISTER][row];
        if (shape->is_stale) fill_row(&warp->registers[row], shape);
        shape->is_affine = false;
    }
}

MULTIVERSIONED void set_lanes(Warp *warp, Operand result, const uint64_t *values, LaneMask lanes) {
    if (lanes != ALL_LANES) row_of(warp, result);  // the other lanes keep their values
    uint64_t *row = row_to_overwrite(warp, result);
    if (lanes == ALL_LANES)
        FOR_ALL_LANES (lane) row[lane] = values[lane];
    else if (lanes & (lanes - 1))
        FOR_ALL_LANES (lane) row[lane] ^= (row[lane] ^ values[lane]) & ones_if_in(lanes, lane);
    else if (lanes)
        row[first_lane(lanes)] = values[first_lane(lanes)];
    clear_taints(warp, result, lanes);
}

static __attribute__((noinline)) void set_some_lanes(Warp *warp, Operand result, RowShape shape,
                                                     LaneMask lanes) {
    Row row;
    fill_row(&row, &shape);
    set_lanes(warp, result, row.lane, lanes);
}

void set_affine(Warp *warp, Operand result, uint64_t base, int32_t stride, LaneMask lanes) {
    RowShape shape = {base, stride, .is_affine = true, .is_stale = true};
    if (lanes != warp->alive) {
        set_some_lanes(warp, result, shape, lanes);
        return;
    }
    *shape_of(warp, result) = shape;
    clear_taints(warp, result, lanes);
}

void set_taints(Warp *warp, Operand result, const Taint *taints, LaneMask lanes) {
    FOR_LANES (lane, lanes) {
        if (!taints[lane]) continue;
        if (!warp->taints) {
            warp->tainted =
                allocate_zeroed(warp->run->kernel->register_count, sizeof *warp->tainted);
            warp->taints = allocate_zeroed(warp->run->kernel->register_count, sizeof *warp->taints);
        }
        warp->has_taints = true;
        warp->tainted[result.row] |= lane_bit(lane);
        warp->taints[result.row][lane] = taints[lane];
    }
}

void use_taints(Warp *warp, const Instruction *instruction, Operand operand, LaneMask lanes,
                Use use) {
    FOR_LANES (lane, lanes & tainted_lanes(warp, operand))
        EMIT(warp->run->machine, taint_used, warp->taints[operand.row][lane], use, instruction);
}

MULTIVERSIONED LaneMask true_lanes(const Warp *warp, Operand predicate) {
    const uint64_t *row = row_of(warp, predicate);
    uint64_t lanes = 0;
    if (predicate.is_mask)
        lanes = warp->masks[predicate.row];
    else
        FOR_ALL_LANES (lane) lanes |= bit_if(true, lane) & -(row[lane] & 1);
    return (LaneMask)(predicate.negated ? ~lanes : lanes);
}
