// What one warp's access costs the memory system.
#include "sim/profile/profile.h"

enum { BANKS = 32, WORD_BYTES = 4, SECTOR_BYTES = 32 };

// Collects the distinct pieces of 2^unit_bits bytes that the lanes start in. Most accesses ascend,
// and then a piece need only be compared with the last.
static inline uint32_t distinct_pieces(const Access *access, uint32_t unit_bits,
                                       uint64_t pieces[LANES]) {
    uint32_t count = 0;
    uint64_t highest = 0;
    FOR_LANES (lane, access->lanes) {
        uint64_t piece = (access->array.storage->address + access->at[lane]) >> unit_bits;
        uint32_t unseen = count && piece <= highest ? count : 0;
        while (unseen && pieces[unseen - 1] != piece) unseen--;
        if (unseen) continue;
        pieces[count++] = piece;
        if (piece > highest) highest = piece;
    }
    return count;
}

// A bank serves one word a wavefront. Lanes that want the same word share it.
BankUse bank_use(const Access *access) {
    uint32_t words_each = access->size < WORD_BYTES ? 1 : access->size / WORD_BYTES;
    if (access->is_dense) {
        uint32_t wavefronts = (lane_span(access->lanes) * words_each + BANKS - 1) / BANKS;
        return (BankUse){wavefronts, wavefronts};
    }
    if (access->stride && access->size >= WORD_BYTES && has_no_gaps(access->lanes)) {
        // Lanes come round to the same bank after 32 / gcd(32, stride in words) of them.
        uint32_t lanes = lane_span(access->lanes),
                 period = BANKS >> first_lane(access->stride / WORD_BYTES | BANKS);
        return (BankUse){(lanes + period - 1) >> first_lane(period),
                         (lanes * words_each + BANKS - 1) / BANKS};
    }
    uint64_t pieces[LANES];
    uint32_t count = distinct_pieces(access, first_lane(words_each * WORD_BYTES), pieces), most = 0;
    uint8_t demand[BANKS] = {0};
    // Wide pieces are aligned, so two of them share all of their banks or none.
    for (uint32_t i = 0; i < count; i++) {
        uint32_t asked = ++demand[pieces[i] * words_each % BANKS];
        if (asked > most) most = asked;
    }
    return (BankUse){most, count ? (count * words_each + BANKS - 1) / BANKS : 1};
}

uint32_t sector_count(const Access *access) {
    if (access->is_dense) {
        uint64_t address = access->array.storage->address + access->at[first_lane(access->lanes)];
        return (address % SECTOR_BYTES + lane_span(access->lanes) * access->size + SECTOR_BYTES -
                1) /
               SECTOR_BYTES;
    }
    uint64_t sectors[LANES];
    return distinct_pieces(access, first_lane(SECTOR_BYTES), sectors);
}
