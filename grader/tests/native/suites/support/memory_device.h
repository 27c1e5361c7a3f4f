// A Device whose memory is the heap and whose kernels do nothing, for testing the judge alone.
#pragma once

#include "device/device.h"

enum { MEMORY_DEVICE_PARAMETER_BYTES = 8 };  // every kernel takes one pointer

typedef struct {
    Device device;
    size_t launches, live_allocations;
    DeviceStatus fault;  // what `synchronize` returns
} MemoryDevice;

MemoryDevice memory_device(void);
