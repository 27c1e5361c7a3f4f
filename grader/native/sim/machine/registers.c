// Writing registers, and the taints that tainted values carry.
#include "sim/machine/machine.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

void set_lanes(Warp *warp, Operand result, const uint64_t *values, LaneMask lanes) {
    uint64_t *row = warp->registers[result.row].lane;
    if (lanes == UINT32_MAX)
        memmove(row, values, sizeof(Row));
    else
        FOR_LANES (lane, lanes) row[lane] = values[lane];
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

LaneMask true_lanes(const Warp *warp, Operand predicate) {
    const uint64_t *row = row_of(warp, predicate);
    LaneMask lanes = 0;
#ifdef __SSE2__
    // Every branch comes through here, and compilers do not find this by themselves.
    for (int lane = 0; lane < LANES; lane += 2) {
        __m128i pair = _mm_slli_epi64(_mm_loadu_si128((const __m128i *)(row + lane)), 63);
        lanes |= (LaneMask)_mm_movemask_pd(_mm_castsi128_pd(pair)) << lane;
    }
#else
    for (int lane = 0; lane < LANES; lane++) lanes |= (LaneMask)(row[lane] & 1) << lane;
#endif
    return predicate.negated ? ~lanes : lanes;
}
