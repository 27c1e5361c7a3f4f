// Global memory. Addresses are never reused, and allocations lie far apart.
#include <stdlib.h>

#include "base/random.h"
#include "sim/machine/machine.h"

enum { MAX_ALLOCATIONS = 1 << 16 };
#define END_OF_HEAP 0x200000000000ULL

// How many allocations start at or below an address.
static uint32_t count_from(const Sim *sim, uint64_t address) {
    uint32_t low = 0, high = sim->allocations.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (sim->allocations.items[middle]->storage.address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Allocation *heap_nearest(const Sim *sim, uint64_t address) {
    uint32_t count = count_from(sim, address);
    Allocation *below = count ? sim->allocations.items[count - 1] : NULL;
    Allocation *above = count < sim->allocations.count ? sim->allocations.items[count] : NULL;
    if (below && address - below->storage.address < below->storage.size + ALLOCATION_GAP / 2)
        return below;
    return above && above->storage.address - address <= ALLOCATION_GAP / 2 ? above : NULL;
}

Allocation *heap_holding(const Sim *sim, uint64_t address, uint64_t size) {
    Allocation *allocation = heap_nearest(sim, address);
    if (!allocation) return NULL;
    uint64_t at = address - allocation->storage.address;
    return at <= allocation->storage.size && size <= allocation->storage.size - at ? allocation
                                                                                   : NULL;
}

static void insert(Sim *sim, Allocation *allocation) {
    uint32_t place = count_from(sim, allocation->storage.address);
    *PUSH(sim->allocations) = NULL;
    Allocation **items = sim->allocations.items;
    for (uint32_t i = sim->allocations.count - 1; i > place; i--) items[i] = items[i - 1];
    items[place] = allocation;
}

Allocation *heap_allocate(Sim *sim, uint64_t size, const AllocationOptions *options) {
    if (size > sim->options.memory_limit - sim->allocated_bytes ||
        sim->allocations.count == MAX_ALLOCATIONS || sim->next_address + size > END_OF_HEAP)
        return NULL;
    Allocation *allocation = allocate_zeroed(1, sizeof *allocation);
    storage_create(&allocation->storage, size, options->host_mapping);
    allocation->storage.address = options->host_mapping ? options->at_address : sim->next_address;
    if (options->name)
        allocation->name = arena_text(&sim->text, options->name, strlen(options->name));
    sim->next_address += round_up(size, ALLOCATION_GAP) + ALLOCATION_GAP;
    sim->allocated_bytes += size;
    insert(sim, allocation);
    return allocation;
}

static uint64_t offset_in(const Allocation *allocation, uint64_t address) {
    return address - allocation->storage.address;
}

void sim_forget(Device *device, uint64_t address, size_t size) {
    Sim *sim = (Sim *)device;
    Allocation *allocation = heap_holding(sim, address, size);
    if (allocation)
        storage_forget(&allocation->storage, offset_in(allocation, address), size,
                       random_next(&sim->garbage_seed));
}

void sim_set_element_size(Device *device, uint64_t address, uint32_t size) {
    Allocation *allocation = heap_holding((Sim *)device, address, 0);
    if (allocation) allocation->element_size = size;
}

static DeviceStatus allocate(Device *device, size_t size, const AllocationOptions *options,
                             uint64_t *address) {
    Allocation *allocation =
        heap_allocate((Sim *)device, size, options ? options : &(AllocationOptions){0});
    if (!allocation) return DEVICE_OUT_OF_MEMORY;
    *address = allocation->storage.address;
    if (!allocation->storage.is_borrowed) sim_forget(device, *address, size);
    return DEVICE_OK;
}

static DeviceStatus release(Device *device, uint64_t address) {
    Sim *sim = (Sim *)device;
    uint32_t count = count_from(sim, address);
    Allocation *allocation = count ? sim->allocations.items[count - 1] : NULL;
    if (!allocation || allocation->storage.address != address || allocation->is_variable)
        return DEVICE_INVALID_VALUE;
    for (uint32_t i = count; i < sim->allocations.count; i++)
        sim->allocations.items[i - 1] = sim->allocations.items[i];
    sim->allocations.count--;
    sim->allocated_bytes -= allocation->storage.size;
    storage_free(&allocation->storage);
    free(allocation);
    return DEVICE_OK;
}

void heap_free(Sim *sim) {
    for (uint32_t i = 0; i < sim->allocations.count; i++) {
        storage_free(&sim->allocations.items[i]->storage);
        free(sim->allocations.items[i]);
    }
    free(sim->allocations.items);
}

void heap_install(Device *device) {
    device->allocate = allocate;
    device->release = release;
}
