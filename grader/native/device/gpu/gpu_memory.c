// The Device's memory operations.
#include "device/gpu/gpu_state.h"

// The driver queues a copy from the host up to this size, and may block on a larger one.
enum { LARGEST_QUEUED_WRITE = 64 * 1024 };

static DeviceStatus allocate(Device *device, size_t size, const AllocationOptions *options,
                             uint64_t *address) {
    Gpu *gpu = (Gpu *)device;
    if (options && options->host_mapping) return DEVICE_NOT_SUPPORTED;
    RETURN_IF_FAILED(gpu_wait(gpu));
    // The driver refuses an empty allocation, which the runtime allows.
    return gpu_status(gpu, gpu->driver.allocate(address, size ? size : 1));
}

static DeviceStatus release(Device *device, uint64_t address) {
    Gpu *gpu = (Gpu *)device;
    RETURN_IF_FAILED(gpu_wait(gpu));
    return gpu_status(gpu, gpu->driver.release(address));
}

static DeviceStatus write_bytes(Device *device, uint64_t to, const void *from, size_t size) {
    Gpu *gpu = (Gpu *)device;
    if (size > LARGEST_QUEUED_WRITE) RETURN_IF_FAILED(gpu_wait(gpu));
    RETURN_IF_FAILED(gpu_make_room(gpu));
    // `from` is pageable, so the driver has taken its own copy by the time this returns.
    return size ? gpu_status(gpu, gpu->driver.write(to, from, size, NULL)) : DEVICE_OK;
}

static DeviceStatus read_bytes(Device *device, void *to, uint64_t from, size_t size) {
    Gpu *gpu = (Gpu *)device;
    RETURN_IF_FAILED(gpu_wait(gpu));
    return size ? gpu_status(gpu, gpu->driver.read(to, from, size)) : DEVICE_OK;
}

static DeviceStatus copy_bytes(Device *device, uint64_t to, uint64_t from, size_t size) {
    Gpu *gpu = (Gpu *)device;
    RETURN_IF_FAILED(gpu_make_room(gpu));
    return size ? gpu_status(gpu, gpu->driver.copy(to, from, size, NULL)) : DEVICE_OK;
}

static DeviceStatus fill_bytes(Device *device, uint64_t to, uint8_t byte, size_t size) {
    Gpu *gpu = (Gpu *)device;
    RETURN_IF_FAILED(gpu_make_room(gpu));
    return size ? gpu_status(gpu, gpu->driver.fill(to, byte, size, NULL)) : DEVICE_OK;
}

static DeviceStatus memory_info(Device *device, size_t *free_bytes, size_t *total_bytes) {
    Gpu *gpu = (Gpu *)device;
    return gpu_status(gpu, gpu->driver.memory_info(free_bytes, total_bytes));
}

void gpu_install_memory(Device *device) {
    device->allocate = allocate;
    device->release = release;
    device->write = write_bytes;
    device->read = read_bytes;
    device->copy = copy_bytes;
    device->fill = fill_bytes;
    device->memory_info = memory_info;
}
