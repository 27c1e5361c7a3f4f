// From addresses to the arrays that hold them. No access gets past here unless it lies inside one.
#include "sim/machine/machine.h"

// More stores than this outside an array are no off-by-one: the grid is far too large, and would
// take minutes to finish.
enum { MAX_STRAY_STORES = 4096 };

Space space_of(uint64_t generic_address) {
    switch (generic_address & ~(uint64_t)UINT32_MAX) {
        case SHARED_WINDOW: return SPACE_SHARED;
        case LOCAL_WINDOW: return SPACE_LOCAL;
        case PARAMETER_WINDOW: return SPACE_PARAMETER;
        default: return SPACE_GLOBAL;
    }
}

static bool find_shared(Warp *warp, uint32_t address, Array *array) {
    const Run *run = warp->run;
    uint32_t slot = address >> SHARED_SLOT_BITS;
    if (slot >= run->module->shared_slot_count || !run->kernel->shared[slot].name) return false;
    const SharedArray *shared = &run->kernel->shared[slot];
    array->name = shared->name;
    array->storage = &warp->block->shared;
    array->address = SHARED_WINDOW + shared_slot_address(slot);
    array->start = shared->start;
    array->size = slot == SLOT_DYNAMIC ? run->launch->shared_bytes : shared->size;
    return true;
}

static bool find_global(const Machine *machine, uint64_t address, Array *array) {
    Allocation *allocation = heap_nearest(machine, address);
    if (!allocation) return false;
    array->name = allocation->name ? allocation->name : allocation->argument;
    array->storage = &allocation->storage;
    array->address = allocation->storage.address;
    array->size = allocation->storage.size;
    array->element_size = allocation->element_size;
    array->is_read_only = allocation->is_constant;
    if (allocation->is_constant) array->space = SPACE_CONSTANT;
    return true;
}

// Finds the array at or near an address.
bool find_array(Warp *warp, uint32_t lane, uint64_t address, Array *array) {
    Run *run = warp->run;
    *array = (Array){.space = space_of(address)};
    if (array->space == SPACE_SHARED) return find_shared(warp, (uint32_t)address, array);
    if (array->space == SPACE_GLOBAL) return find_global(run->machine, address, array);
    bool is_local = array->space == SPACE_LOCAL;
    array->name = is_local ? "local" : "arguments";
    array->storage = is_local ? &warp->local : &run->parameters;
    array->address = is_local ? LOCAL_WINDOW : PARAMETER_WINDOW;
    array->size = is_local ? run->kernel->stack_bytes : run->parameters.size;
    array->start = is_local ? lane * array->size : 0;
    array->is_read_only = !is_local;
    return true;
}

static void compute_addresses(const Warp *warp, const Instruction *instruction, Row *addresses) {
    const uint64_t *base = row_of(warp, instruction->address);
    uint64_t window = window_of(instruction->space);
    uint64_t kept = window ? UINT32_MAX : UINT64_MAX, offset = (uint64_t)instruction->offset;
    for (int lane = 0; lane < LANES; lane++)
        addresses->lane[lane] = ((base[lane] + offset) & kept) + window;
}

static bool place_densely(Access *access, const Row *addresses, LaneMask lanes) {
    uint32_t first = first_lane(lanes), count = lane_count(lanes);
    uint64_t size = access->size, bytes = count * size, address = addresses->lane[first];
    uint64_t offset = address - access->array.address,
             to_storage = access->array.start - access->array.address, strays = 0;
    bool fits = bytes <= access->array.size && offset <= access->array.size - bytes &&
                !(address & (size - 1));
    if (!fits || access->array.space == SPACE_LOCAL ||
        lanes >> first != UINT32_MAX >> (LANES - count))
        return false;
    for (size_t lane = first; lane < first + count; lane++, address += size) {
        strays |= addresses->lane[lane] ^ address;
        access->at[lane] = address + to_storage;
    }
    return !strays;
}

// Of `lanes`, those that lie aligned and whole in the access's array.
static LaneMask place_lanes(Access *access, const Row *addresses, LaneMask lanes) {
    access->is_dense = place_densely(access, addresses, lanes);
    if (access->is_dense) return lanes;
    const Array array = access->array;
    if (array.size < access->size) return 0;
    uint64_t last = array.size - access->size, alignment = access->size - 1;
    LaneMask inside = 0;
    FOR_LANES (lane, lanes) {
        uint64_t offset = addresses->lane[lane] - array.address;
        inside |= (LaneMask)(offset <= last && !(addresses->lane[lane] & alignment)) << lane;
        access->at[lane] = array.start + offset;
    }
    if (array.space == SPACE_LOCAL)
        FOR_LANES (lane, inside) access->at[lane] += lane * array.size - array.start;
    return inside;
}

// A near miss is dropped and the kernel goes on, as it would on hardware. Anything else is fatal.
static void refuse(const Access *access, uint32_t lane, uint64_t address, AccessFault fault) {
    Run *run = access->warp->run;
    BadAccess bad = {run, thread_at(access->warp, access->instruction, lane), fault, &access->array,
                     address};
    EMIT(run->machine, bad_access, &bad);
    bool is_stray_store = fault == ACCESS_OUTSIDE && access->array.space == SPACE_GLOBAL &&
                          access->instruction->op != OP_LOAD;
    if (is_stray_store && ++run->stray_stores > MAX_STRAY_STORES)
        run->status = DEVICE_ILLEGAL_ADDRESS;
    if (fault == ACCESS_MISALIGNED) run->status = DEVICE_MISALIGNED;
    if (fault == ACCESS_NOWHERE || fault == ACCESS_READ_ONLY) run->status = DEVICE_ILLEGAL_ADDRESS;
}

static bool is_input(const Access *access) {
    const Machine *machine = access->warp->run->machine;
    uint64_t address = access->array.address + access->at[first_lane(access->lanes)];
    return access->array.space == SPACE_GLOBAL &&
           address - machine->input_address < machine->input_size;
}

static bool admit(Access *access, const Row *addresses, LaneMask lanes) {
    uint32_t lane = first_lane(lanes);
    uint64_t address = addresses->lane[lane];
    bool found = find_array(access->warp, lane, address, &access->array),
         writes = access->instruction->op != OP_LOAD;
    access->lanes = found ? place_lanes(access, addresses, lanes) : 0;
    if (!(access->lanes & lane_bit(lane))) {
        refuse(access, lane, address,
               !found                   ? ACCESS_NOWHERE
               : address % access->size ? ACCESS_MISALIGNED
                                        : ACCESS_OUTSIDE);
        return false;
    }
    access->is_input = is_input(access);
    if (writes && access->is_input) refuse(access, lane, address, ACCESS_CHANGES_INPUT);
    if (writes && access->array.is_read_only) refuse(access, lane, address, ACCESS_READ_ONLY);
    return !access->warp->run->status;
}

LaneMask for_each_access(Warp *warp, const Instruction *instruction, LaneMask lanes,
                         void (*perform)(Access *)) {
    Row addresses;
    compute_addresses(warp, instruction, &addresses);
    if (warp->has_taints) use_taints(warp, instruction, instruction->address, lanes, USE_ADDRESS);
    Access access;
    access.warp = warp;
    access.instruction = instruction;
    access.size = instruction->size * instruction->elements;
    LaneMask refused = 0;
    while (lanes && !warp->run->status) {
        if (admit(&access, &addresses, lanes)) {
            access.tainted = access.not_all_written = 0;
            access.is_from_backdrop = false;
            lanes &= ~access.lanes;
            perform(&access);
        } else {
            refused |= lane_bit(first_lane(lanes));
            lanes &= lanes - 1;
        }
    }
    return refused;
}
