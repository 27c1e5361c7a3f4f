#include "memory_device.h"

#include <stdlib.h>
#include <string.h>

static DeviceStatus load_module(Device *device, const void *image, size_t size, int *module) {
    (void)device, (void)image, (void)size;
    *module = 0;
    return DEVICE_OK;
}

static DeviceStatus find_kernel(Device *device, int module, const char *symbol, KernelInfo *info) {
    (void)device, (void)module, (void)symbol;
    *info = (KernelInfo){.parameter_count = 1, .parameter_bytes = MEMORY_DEVICE_PARAMETER_BYTES};
    info->parameters[0].size = MEMORY_DEVICE_PARAMETER_BYTES;
    return DEVICE_OK;
}

static DeviceStatus allocate(Device *device, size_t size, const AllocationOptions *options,
                             uint64_t *address) {
    (void)options;
    *address = (uint64_t)malloc(size);
    ((MemoryDevice *)device)->live_allocations++;
    return DEVICE_OK;
}

static DeviceStatus release(Device *device, uint64_t address) {
    free((void *)address);
    ((MemoryDevice *)device)->live_allocations--;
    return DEVICE_OK;
}

static DeviceStatus copy(Device *device, uint64_t to, uint64_t from, size_t size) {
    (void)device;
    memmove((void *)to, (void *)from, size);
    return DEVICE_OK;
}

static DeviceStatus write_bytes(Device *device, uint64_t to, const void *from, size_t size) {
    return copy(device, to, (uint64_t)from, size);
}

static DeviceStatus read_bytes(Device *device, void *to, uint64_t from, size_t size) {
    return copy(device, (uint64_t)to, from, size);
}

static DeviceStatus fill(Device *device, uint64_t to, uint8_t byte, size_t size) {
    (void)device;
    memset((void *)to, byte, size);
    return DEVICE_OK;
}

static DeviceStatus launch(Device *device, const Launch *launched) {
    if (launched->grid[0] == 0) return DEVICE_INVALID_CONFIGURATION;
    ((MemoryDevice *)device)->launches++;
    return DEVICE_OK;
}

static DeviceStatus synchronize(Device *device) {
    return ((MemoryDevice *)device)->fault;
}

MemoryDevice memory_device(void) {
    return (MemoryDevice){.device = {.load_module = load_module,
                                     .find_kernel = find_kernel,
                                     .allocate = allocate,
                                     .release = release,
                                     .write = write_bytes,
                                     .read = read_bytes,
                                     .copy = copy,
                                     .fill = fill,
                                     .launch = launch,
                                     .synchronize = synchronize,
                                     .name = "memory"}};
}
