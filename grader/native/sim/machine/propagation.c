// How taints pass through an instruction, bit by bit where that can be told.
//
// nvcc sets a bit-field, or picks a char out of a word, by masking and shifting a word of which
// the rest may be garbage. Each result bit of such an instruction is a constant, or rises with some
// of its operands' bits. So it is run twice, with the doubtful bits all 0 and then all 1, and the
// bits that differ are in doubt. The same rule finds that `x & 0` is sound whatever x is.
#include "sim/machine/machine.h"

static void find_differing_bits(const Warp *warp, const Instruction *instruction, LaneMask lanes,
                                Row *differing) {
    _Alignas(CACHE_LINE_BYTES) Row sources[ARITHMETIC_MAX_SOURCES], results[2], unwanted;
    for (int fill = 0; fill < 2; fill++) {
        Rows rows = {{results[fill].lane, unwanted.lane}, {0}};
        for (int i = 0; i < instruction->source_count; i++) {
            Operand source = instruction->source[i];
            const uint64_t *row = row_of(warp, source);
            FOR_ALL_LANES (lane) sources[i].lane[lane] = row[lane] ^ source.negated;
            FOR_LANES (lane, lanes & tainted_lanes(warp, source)) {
                uint64_t bits = tainted_bits(taint_of(warp, source, lane));
                sources[i].lane[lane] = (sources[i].lane[lane] & ~bits) | (fill ? bits : 0);
            }
            rows.source[i] = sources[i].lane;
        }
        instruction->arithmetic.compute(&instruction->arithmetic, &rows);
    }
    FOR_LANES (lane, lanes) differing->lane[lane] = results[0].lane[lane] ^ results[1].lane[lane];
}

static uint64_t packed_bits(const Warp *warp, const Instruction *instruction, uint32_t lane) {
    uint64_t bits = 0;
    for (int i = 0; i < instruction->source_count; i++) {
        uint64_t own = tainted_bits(taint_of(warp, instruction->source[i], lane));
        bits |= (own & low_bytes(instruction->size)) << (8 * instruction->size * i);
    }
    return bits;
}

// `all` is the taint of all the sources together.
static uint64_t result_bits(const Warp *warp, const Instruction *instruction, uint32_t lane,
                            Taint all, const Row *differing) {
    uint64_t bits = tainted_bits(all);
    if (instruction->op == OP_PACK) return packed_bits(warp, instruction, lane);
    if (instruction->op == OP_UNPACK) return bits;
    switch (instruction->spread) {
        case SPREAD_BY_MASKING:
            for (int i = instruction->data_sources; i < instruction->source_count; i++)
                if (taint_of(warp, instruction->source[i], lane)) return UINT64_MAX;
            return differing->lane[lane];
        case SPREAD_IN_PLACE: return bits;
        case SPREAD_UPWARDS: return bits | -bits;
        case SPREAD_IN_HALVES: return (bits & 0xFFFF ? 0xFFFF : 0) | (bits >> 16 ? ~0xFFFFULL : 0);
        default: return UINT64_MAX;
    }
}

static Taint chosen_taint(const Warp *warp, const Instruction *select, uint32_t lane) {
    const Operand *source = select->source;
    bool first = (row_of(warp, source[2])[lane] ^ source[2].negated) & 1;
    return meet(warp, computed_from(taint_of(warp, source[2], lane)),
                taint_of(warp, source[!first], lane));
}

void propagate_taints(const Warp *warp, const Instruction *instruction, LaneMask lanes,
                      Taint taints[LANES]) {
    Row differing;
    if (instruction->op == OP_ARITHMETIC && instruction->spread == SPREAD_BY_MASKING)
        find_differing_bits(warp, instruction, lanes, &differing);
    FOR_LANES (lane, lanes) {
        if (instruction->variant == CHOOSE) {
            taints[lane] = chosen_taint(warp, instruction, lane);
            continue;
        }
        Taint all = 0;
        for (int i = 0; i < instruction->source_count; i++)
            all = meet(warp, all, taint_of(warp, instruction->source[i], lane));
        bool only_moves = instruction->is_move || instruction->sets_a_field;
        taints[lane] = with_bits(only_moves ? all : computed_from(all),
                                 result_bits(warp, instruction, lane, all, &differing));
    }
}

Taint taint_of_result(const Instruction *instruction, int result, Taint whole) {
    if (instruction->op != OP_UNPACK) return result ? computed_from(whole) : whole;
    uint64_t bits = tainted_bits(whole) >> (8 * instruction->size * result);
    return with_bits(whole, bits & low_bytes(instruction->size));
}
