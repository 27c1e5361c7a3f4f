// Choosing and questioning the device. There is exactly one.
#include "runtime/runtime.h"

enum { NEWEST_CUDA_VERSION = 13000 };

// Indexed by cudaLimit: stack, printf buffer, heap, and four that are seldom asked for.
static size_t limits[] = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
static unsigned device_flags;

static Error answer(int *place, int value) {
    if (!place) return reducelab_note(ERROR_INVALID_VALUE);
    *place = value;
    return SUCCESS;
}

Error cudaGetDeviceCount(int *count) {
    return answer(count, 1);
}

Error cudaGetDevice(int *device) {
    return answer(device, 0);
}

Error cudaChooseDevice(int *device) {
    return answer(device, 0);
}

Error cudaDeviceCanAccessPeer(int *can_access) {
    return answer(can_access, 0);
}

Error cudaDriverGetVersion(int *version) {
    return answer(version, NEWEST_CUDA_VERSION);
}

Error cudaRuntimeGetVersion(int *version) {
    return answer(version, NEWEST_CUDA_VERSION);
}

Error cudaSetDevice(int device) {
    return device == 0 ? SUCCESS : reducelab_note(ERROR_INVALID_DEVICE);
}

SAME_AS(cudaInitDevice, cudaSetDevice)

int reducelab_attribute(int attribute) {
    return (int)ASK(REQUEST_ATTRIBUTE, attribute).values[0];
}

Error cudaDeviceGetAttribute(int *value, int attribute, int device) {
    if (device != 0) return reducelab_note(ERROR_INVALID_DEVICE);
    Reply reply = ASK(REQUEST_ATTRIBUTE, attribute);
    return reply.status ? reducelab_note(reply.status) : answer(value, (int)reply.values[0]);
}

Error cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    if (least) *least = 0;
    if (greatest) *greatest = 0;
    return SUCCESS;
}

Error cudaDeviceGetLimit(size_t *value, unsigned limit) {
    if (limit >= sizeof limits / sizeof *limits) return reducelab_note(ERROR_UNSUPPORTED_LIMIT);
    *value = limits[limit];
    return SUCCESS;
}

Error cudaDeviceSetLimit(unsigned limit, size_t value) {
    if (limit >= sizeof limits / sizeof *limits) return reducelab_note(ERROR_UNSUPPORTED_LIMIT);
    limits[limit] = value;
    return SUCCESS;
}

Error cudaSetDeviceFlags(unsigned flags) {
    device_flags = flags;
    return SUCCESS;
}

Error cudaGetDeviceFlags(unsigned *flags) {
    *flags = device_flags;
    return SUCCESS;
}

ALWAYS_SUCCEEDS(cudaDeviceSetCacheConfig)
ALWAYS_SUCCEEDS(cudaDeviceSetSharedMemConfig)
ALWAYS_SUCCEEDS(cudaCtxResetPersistingL2Cache)
ALWAYS_SUCCEEDS(cudaProfilerStart)
ALWAYS_SUCCEEDS(cudaProfilerStop)
