// Writing registers, and the marks that doubtful values carry.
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
    clear_marks(warp, result, lanes);
}

void set_marks(Warp *warp, Operand result, const Mark *marks, LaneMask lanes) {
    FOR_LANES (lane, lanes) {
        if (!marks[lane]) continue;
        if (!warp->marks) {
            warp->marked = allocate_zeroed(warp->run->kernel->register_count, sizeof *warp->marked);
            warp->marks = allocate_zeroed(warp->run->kernel->register_count, sizeof *warp->marks);
        }
        warp->has_marks = true;
        warp->marked[result.row] |= lane_bit(lane);
        warp->marks[result.row][lane] = marks[lane];
    }
}

void use_marks(Warp *warp, const Instruction *instruction, Operand operand, LaneMask lanes,
               Use use) {
    FOR_LANES (lane, lanes & marked_lanes(warp, operand))
        EMIT(mark_used, warp->run->sim, warp->marks[operand.row][lane], use, instruction);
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
