#include "base/containers.h"
#include "problem/input.h"

// One array on the device: a tile of encoded elements, repeated, and then its spikes.
typedef struct {
    uint64_t address;
    size_t bytes, tile_bytes, spike_count;
    const char *tile;
} Array;

// The result is valid until the next call.
static Array describe(const Input *input, bool second, uint64_t address) {
    static int64_t tile[INPUT_TILE];
    Element element = input->spec.problem.element;
    BufferSizes sizes = problem_buffer_sizes(&input->spec);
    size_t bytes = second ? sizes.second : sizes.in, size = element_size(element);
    size_t length = bytes / size < INPUT_TILE ? bytes / size : INPUT_TILE;
    input_encode(element, second ? input->second : input->tile, second ? 1 : input->unit, length,
                 tile);
    return (Array){address, bytes, length * size, second ? 0 : input->spike_count, (char *)tile};
}

static DeviceStatus upload_array(const Input *input, Device *device, Array array, Repeat *repeat) {
    if (array.bytes == 0) return DEVICE_OK;
    bool is_filled =
        repeat && repeat(device, array.address, array.bytes, array.tile, array.tile_bytes);
    DeviceStatus status =
        is_filled ? DEVICE_OK : device->write(device, array.address, array.tile, array.tile_bytes);
    for (size_t done = array.tile_bytes; !is_filled && !status && done < array.bytes; done *= 2)
        status = device->copy(device, array.address + done, array.address,
                              smaller(done, array.bytes - done));
    Element element = input->spec.problem.element;
    size_t size = element_size(element);
    for (size_t i = 0; !status && i < array.spike_count; i++) {
        int64_t encoded = 0;
        input_encode(element, &input->spikes[i].units, input->unit, 1, &encoded);
        status =
            device->write(device, array.address + input->spikes[i].index * size, &encoded, size);
    }
    return status;
}

DeviceStatus input_upload(const Input *input, Device *device, uint64_t in, uint64_t second,
                          Repeat *repeat) {
    DeviceStatus status = upload_array(input, device, describe(input, false, in), repeat);
    return status ? status : upload_array(input, device, describe(input, true, second), repeat);
}

// Checks the spikes in one repeat of the tile, and puts the tile's own values in their place.
static bool undo_spikes(const Input *input, Array array, size_t start, char *piece) {
    Element element = input->spec.problem.element;
    size_t size = element_size(element);
    for (size_t i = 0; i < array.spike_count; i++) {
        size_t at = input->spikes[i].index * size - start;
        if (at >= array.tile_bytes) continue;
        int64_t encoded = 0;
        input_encode(element, &input->spikes[i].units, input->unit, 1, &encoded);
        if (memcmp(piece + at, &encoded, size) != 0) return false;
        memcpy(piece + at, array.tile + at, size);
    }
    return true;
}

static DeviceStatus compare_array(const Input *input, Device *device, Array array, bool *same) {
    static char piece[INPUT_TILE * sizeof(int64_t)];
    for (size_t start = 0; *same && start < array.bytes; start += array.tile_bytes) {
        size_t size = smaller(array.tile_bytes, array.bytes - start);
        DeviceStatus status = device->read(device, piece, array.address + start, size);
        if (status) return status;
        *same = undo_spikes(input, array, start, piece) && memcmp(piece, array.tile, size) == 0;
    }
    return DEVICE_OK;
}

DeviceStatus input_compare(const Input *input, Device *device, uint64_t in, uint64_t second,
                           bool *unchanged) {
    *unchanged = true;
    DeviceStatus status = compare_array(input, device, describe(input, false, in), unchanged);
    return status ? status : compare_array(input, device, describe(input, true, second), unchanged);
}
