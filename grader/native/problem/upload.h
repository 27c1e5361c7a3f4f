// Puts an input on a device, and later sees whether it is still there.
#pragma once

#include "device/device.h"
#include "problem/input.h"

// `second` is the address of the weights or the second input, where the problem has them.
DeviceStatus input_upload(const Input *input, Device *device, uint64_t in, uint64_t second);
DeviceStatus input_compare(const Input *input, Device *device, uint64_t in, uint64_t second,
                           bool *unchanged);
