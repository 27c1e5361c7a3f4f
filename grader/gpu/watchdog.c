// Waiting for the GPU with a time limit, and remembering what went wrong on it.
#include <time.h>

#include "gpu/state.h"

enum { MOST_QUEUED = 256 };  // well inside the driver's queue
static const double SPIN_SECONDS = 0.02;

// After any of these the context is dead.
static const struct {
    CuResult result;
    DeviceStatus status;
    const char *text;
} FAULTS[] = {
    {700, DEVICE_ILLEGAL_ADDRESS, "used an address outside its memory"},
    {702, DEVICE_TIMEOUT, "ran past the driver's own time limit"},
    {710, DEVICE_ASSERT, "failed an assertion"},
    {714, DEVICE_LAUNCH_FAILURE, "overflowed its stack"},
    {715, DEVICE_LAUNCH_FAILURE, "ran an illegal instruction"},
    {716, DEVICE_MISALIGNED, "used a misaligned address"},
    {717, DEVICE_ILLEGAL_ADDRESS, "used an address in the wrong kind of memory"},
    {718, DEVICE_LAUNCH_FAILURE, "jumped outside its code"},
    {719, DEVICE_LAUNCH_FAILURE, "trapped or faulted"},
};

static DeviceStatus refusal_status(CuResult result) {
    switch (result) {
        case DEVICE_OK:
        case DEVICE_INVALID_VALUE:
        case DEVICE_OUT_OF_MEMORY:
        case DEVICE_INVALID_IMAGE:
        case DEVICE_OUT_OF_RESOURCES:
        case DEVICE_COOPERATIVE_TOO_LARGE: return (DeviceStatus)result;
        case 209:  // no code for this GPU
        case 218:  // invalid PTX
        case 222:  // PTX too new for the driver
            return DEVICE_INVALID_IMAGE;
        case 500: return DEVICE_INVALID_SYMBOL;
        default: return DEVICE_NOT_SUPPORTED;  // the driver's trouble, not the student's
    }
}

DeviceStatus gpu_status(Gpu *gpu, CuResult result) {
    for (size_t i = 0; i < sizeof FAULTS / sizeof *FAULTS; i++) {
        if (FAULTS[i].result != result) continue;
        snprintf(gpu->fault_text, sizeof gpu->fault_text, "a kernel %s on the GPU", FAULTS[i].text);
        return gpu->fault = FAULTS[i].status;
    }
    return refusal_status(result);
}

const char *gpu_fault(const Device *device) {
    const Gpu *gpu = (const Gpu *)device;
    return gpu->fault == DEVICE_OK ? NULL : gpu->fault_text;
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static DeviceStatus give_up(Gpu *gpu) {
    snprintf(gpu->fault_text, sizeof gpu->fault_text,
             "a kernel was still running on the GPU after %g seconds", gpu->watchdog_seconds);
    return gpu->fault = DEVICE_TIMEOUT;
}

DeviceStatus gpu_wait(Gpu *gpu) {
    RETURN_IF_FAILED(gpu->fault);
    if (gpu->queued == 0) return DEVICE_OK;
    double start = seconds_now();
    while (gpu->driver.query_stream(NULL) == CU_NOT_READY) {
        double waited = seconds_now() - start;
        if (waited > gpu->watchdog_seconds) return give_up(gpu);
        if (waited > SPIN_SECONDS) nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    gpu->queued = 0;
    // Returns at once by now, and prints what the kernels printed.
    return gpu_status(gpu, gpu->driver.synchronize(NULL));
}

DeviceStatus gpu_make_room(Gpu *gpu) {
    // Off the clock nothing is gained by a queue, and a launch that needs more stack than any
    // before it waits inside the driver.
    if (!gpu->clock.running || gpu->queued >= MOST_QUEUED) RETURN_IF_FAILED(gpu_wait(gpu));
    gpu->queued++;
    return gpu->fault;
}
