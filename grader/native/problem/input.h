// A seeded input of any length: a short tile, repeated, with spikes at scattered places.
// The tile makes gigabytes quick to build, and the spikes make every element worth reading.
#pragma once

#include "device/device.h"
#include "problem/problem.h"

// A prime, so that an index that is off by a power of two meets another value.
enum { INPUT_TILE = 65521, INPUT_MAX_SPIKES = 64 };

typedef struct {
    size_t index;
    int64_t units;
} Spike;

// Every value is a whole number of units, so the answers are exact.
typedef struct {
    InputSpec spec;
    double unit;  // a power of two; 1 for integers
    size_t tile_length;
    int64_t tile[INPUT_TILE];
    int64_t second[INPUT_TILE];  // a dot product's other tile, or the weights; their unit is 1
    Spike spikes[INPUT_MAX_SPIKES];
    size_t spike_count;
} Input;

void input_generate(Input *input, const InputSpec *spec);
// Stores `count` values, each `units[i] * unit`, as elements.
void input_encode(Element element, const int64_t *units, double unit, size_t count, void *to);

// upload.c: puts an input on a device, and later sees whether it is still there.
// `second` is the address of the weights or the second input, where the problem has them.
// `repeat` is the device's own way to repeat a tile, or NULL. It may decline.
typedef bool Repeat(Device *, uint64_t address, size_t size, const void *tile, size_t tile_bytes);
DeviceStatus input_upload(const Input *input, Device *device, uint64_t in, uint64_t second,
                          Repeat *repeat);
DeviceStatus input_compare(const Input *input, Device *device, uint64_t in, uint64_t second,
                           bool *unchanged);
