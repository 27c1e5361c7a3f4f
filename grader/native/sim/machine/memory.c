// Loads and stores.
#include "base/random.h"
#include "sim/machine/machine.h"

static inline void read_element(Access *access, uint32_t element, uint32_t size, uint64_t *values) {
    const Storage storage = *access->array.storage;
    bool is_signed = access->instruction->is_signed;
    LaneMask not_written = 0;
    FOR_LANES (lane, access->lanes) {
        uint64_t at = access->at[lane] + (uint64_t)element * size;
        values[lane] = extend(read_bits(storage.bytes + at, size), size, is_signed);
        not_written |= (LaneMask)!is_written(&storage, at, size) << lane;
    }
    FOR_LANES (lane, not_written) {
        Taint taint = storage_taint(&storage, access->at[lane] + (uint64_t)element * size, size);
        if (taint) access_taint(access, lane, element, taint);
    }
    access->not_all_written |= not_written;
}

// False if some of the words are not plainly written, and need a closer look.
static bool read_dense_words(const Access *access, uint64_t *values) {
    size_t first = first_lane(access->lanes), count = lane_count(access->lanes);
    const uint8_t *bytes = access->array.storage->bytes + access->at[first];
    const uint8_t *states = access->array.storage->states + access->at[first];
    uint64_t sign = access->instruction->is_signed ? 1ULL << 31 : 0;
    uint32_t surprises = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t word, state;
        memcpy(&word, bytes + 4 * i, 4);
        memcpy(&state, states + 4 * i, 4);
        values[first + i] = (word ^ sign) - sign;
        surprises |= state ^ (uint32_t)ALL_WRITTEN;
    }
    return !surprises;
}

void prepare_read(Access *access, Row *loaded) {
    if (access->array.storage->backdrop && read_backdrop(access, loaded)) return;
    uint32_t size = access->instruction->size;
    if (access->is_dense && size == 4 && access->size == 4 &&
        read_dense_words(access, loaded->lane))
        return;
    for (uint32_t element = 0; element < access->instruction->elements; element++) {
        if (size == 4)  // the usual size gets a loop of its own
            read_element(access, element, 4, loaded[element].lane);
        else
            read_element(access, element, size, loaded[element].lane);
    }
}

void deliver_read(const Access *access, const Row *loaded) {
    const Instruction *instruction = access->instruction;
    for (int i = 0; i < instruction->result_count; i++) {
        set_lanes(access->warp, instruction->result[i], loaded[i].lane, access->lanes);
        if (access->tainted)
            set_taints(access->warp, instruction->result[i], access->taints[i], access->tainted);
    }
}

void deliver_garbage(Warp *warp, const Instruction *instruction, LaneMask lanes) {
    Row garbage;
    FOR_LANES (lane, lanes)
        garbage.lane[lane] =
            extend(random_next(&warp->run->random), instruction->size, instruction->is_signed);
    for (int i = 0; lanes && i < instruction->result_count; i++)
        set_lanes(warp, instruction->result[i], garbage.lane, lanes);
}

static void load(Access *access) {
    const Instruction *instruction = access->instruction;
    Row loaded[MAX_ELEMENTS];
    for (int i = 0; i < MAX_ELEMENTS; i++) access->values[i] = loaded[i].lane;
    prepare_read(access, loaded);
    EMIT(access->warp->run->machine, access, access);
    deliver_read(access, loaded);
    uint32_t lane = first_lane(access->lanes);
    if (instruction->order)
        note_poll(access->warp, instruction, access->array.address + access->at[lane],
                  loaded[0].lane[lane]);
    else if (access->array.space != SPACE_LOCAL)
        note_progress(access->warp);
}

void execute_load(Warp *warp, const Instruction *instruction, LaneMask lanes) {
    deliver_garbage(warp, instruction, for_each_access(warp, instruction, lanes, load));
}

// Every lane reads the same kernel argument, and there is nothing to check but its place.
void execute_load_parameter(Warp *warp, const Instruction *instruction, LaneMask lanes) {
    const Storage *parameters = &warp->run->parameters;
    uint64_t size = instruction->size,
             at = row_of(warp, instruction->address)[0] + instruction->offset - PARAMETER_WINDOW;
    if (at > parameters->size || at + size * instruction->elements > parameters->size) {
        execute_load(warp, instruction, lanes);
        return;
    }
    for (int i = 0; i < instruction->elements; i++, at += size) {
        uint64_t value =
            extend(read_bits(parameters->bytes + at, size), size, instruction->is_signed);
        Row row;
        for (int lane = 0; lane < LANES; lane++) row.lane[lane] = value;
        set_lanes(warp, instruction->result[i], row.lane, lanes);
    }
}

void prepare_write(Access *access) {
    Run *run = access->warp->run;
    for (int i = 0; i < access->instruction->elements; i++)
        access->values[i] = row_of(access->warp, access->instruction->source[i]);
    if (access->array.space != SPACE_GLOBAL) return;
    uint64_t saved_page = UINT64_MAX;
    FOR_LANES (lane, access->lanes) {
        if (access->at[lane] >> PAGE_BITS == saved_page) continue;
        saved_page = access->at[lane] >> PAGE_BITS;
        undo_save(&run->undo, access->array.storage, access->at[lane], run->serial);
    }
}

// Returns whether memory changed.
static inline bool write_element(const Access *access, uint32_t element, uint32_t size) {
    Storage *storage = access->array.storage;
    uint8_t *bytes = storage->bytes, *states = storage->states;
    const uint64_t *values = access->values[element];
    uint64_t differences = 0, skip = (uint64_t)element * size;
    FOR_LANES (lane, access->lanes) {
        uint64_t at = access->at[lane] + skip;
        differences |= read_bits(bytes + at, size) ^ values[lane];
        write_bits(bytes + at, size, values[lane]);
        write_bits(states + at, size, ALL_WRITTEN);
    }
    Operand source = access->instruction->source[element];
    FOR_LANES (lane, access->lanes & tainted_lanes(access->warp, source))
        storage_set_taint(storage, access->at[lane] + skip, size,
                          taint_of(access->warp, source, lane));
    return differences & low_bytes(size);
}

static void store(Access *access) {
    prepare_write(access);
    EMIT(access->warp->run->machine, access, access);
    uint32_t size = access->instruction->size;
    bool changed = false;
    for (uint32_t element = 0; element < access->instruction->elements; element++)
        changed |=
            size == 4 ? write_element(access, element, 4) : write_element(access, element, size);
    if (access->array.space == SPACE_LOCAL) return;
    access->warp->run->memory_version += changed;
    note_progress(access->warp);
}

void execute_store(Warp *warp, const Instruction *instruction, LaneMask lanes) {
    for_each_access(warp, instruction, lanes, store);
}
