// The host's copies to, from and within global memory.
#include "sim/machine/machine.h"

typedef struct {
    Storage *storage;
    uint64_t at;
} Span;

// False if there is nothing to do. That is no error for zero bytes, whatever their address.
static bool find_span(Device *device, uint64_t address, size_t size, Span *span,
                      DeviceStatus *status) {
    Machine *machine = (Machine *)device;
    *status = machine->fault;
    if (machine->fault || size == 0) return false;
    Allocation *allocation = heap_holding(machine, address, size);
    if (!allocation) {
        *status = DEVICE_INVALID_VALUE;
        return false;
    }
    *span = (Span){&allocation->storage, address - allocation->storage.address};
    return true;
}

// Once reported, the bytes count as written: the host has them now.
void use_stored_taints(Machine *machine, Storage *storage, uint64_t at, uint64_t size) {
    const uint8_t *states = storage->states, *tainted = NULL;
    uint64_t end = at + size;
    while (storage->taints && (tainted = memchr(states + at, BYTE_TAINTED, end - at))) {
        uint64_t word = (uint64_t)(tainted - states) / 8 * 8, from = word > at ? word : at;
        at = word + 8 < end ? word + 8 : end;
        Taint taint = storage_taint(storage, from, at - from);
        if (taint)
            EMIT(machine, taint_used, taint, taint & TAINT_NOT_PADDING ? USE_HOST : USE_HOST_COPY,
                 NULL);
        memset(storage->states + from, BYTE_WRITTEN, at - from);
    }
}

static DeviceStatus write_memory(Device *device, uint64_t to, const void *from, size_t size) {
    Span span;
    DeviceStatus status;
    if (!find_span(device, to, size, &span, &status)) return status;
    memmove(span.storage->bytes + span.at, from, size);
    memset(span.storage->states + span.at, BYTE_WRITTEN, size);
    return DEVICE_OK;
}

static DeviceStatus fill_memory(Device *device, uint64_t to, uint8_t byte, size_t size) {
    Span span;
    DeviceStatus status;
    if (!find_span(device, to, size, &span, &status)) return status;
    memset(span.storage->bytes + span.at, byte, size);
    memset(span.storage->states + span.at, BYTE_WRITTEN, size);
    return DEVICE_OK;
}

static DeviceStatus read_memory(Device *device, void *to, uint64_t from, size_t size) {
    Span span;
    DeviceStatus status;
    if (!find_span(device, from, size, &span, &status)) return status;
    use_stored_taints((Machine *)device, span.storage, span.at, size);
    memmove(to, span.storage->bytes + span.at, size);
    return DEVICE_OK;
}

static DeviceStatus copy_memory(Device *device, uint64_t to, uint64_t from, size_t size) {
    Span target, source;
    DeviceStatus status;
    if (!find_span(device, to, size, &target, &status)) return status;
    if (!find_span(device, from, size, &source, &status)) return status;
    if (target.storage->is_borrowed)
        return read_memory(device, target.storage->bytes + target.at, from, size);
    storage_copy(target.storage, target.at, source.storage, source.at, size);
    return DEVICE_OK;
}

void copies_install(Device *device) {
    device->write = write_memory;
    device->read = read_memory;
    device->copy = copy_memory;
    device->fill = fill_memory;
}
