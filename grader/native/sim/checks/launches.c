// launch-error: hardware would refuse the launch, whether or not the program looks.
#include <inttypes.h>

#include "sim/checks/findings.h"
#include "sim/machine/machine.h"

#define REFUSE(status, ...) (snprintf(reason->text, sizeof reason->text, __VA_ARGS__), status)

static DeviceStatus check_shape(const Kernel *kernel, const Launch *launch, Phrase *reason) {
    const uint32_t *grid = launch->grid, *block = launch->block;
    if (!grid[0] || !grid[1] || !grid[2])
        return REFUSE(DEVICE_INVALID_CONFIGURATION, "a grid of no blocks");
    if (!block[0] || !block[1] || !block[2])
        return REFUSE(DEVICE_INVALID_CONFIGURATION, "blocks of no threads");
    if (grid[0] > INT32_MAX || grid[1] > MAX_GRID_HEIGHT || grid[2] > MAX_GRID_HEIGHT)
        return REFUSE(DEVICE_INVALID_CONFIGURATION,
                      "a grid of %u x %u x %u; the limit is 2147483647 x 65535 x 65535", grid[0],
                      grid[1], grid[2]);
    if (block[2] > MAX_BLOCK_DEPTH)
        return REFUSE(DEVICE_INVALID_CONFIGURATION, "blocks %u deep; the limit is %d", block[2],
                      MAX_BLOCK_DEPTH);
    if (block[0] > MAX_BLOCK_THREADS || block[1] > MAX_BLOCK_THREADS ||
        volume(block) > MAX_BLOCK_THREADS)
        return REFUSE(DEVICE_INVALID_CONFIGURATION, "%" PRIu64 " threads a block; the limit is %d",
                      volume(block), MAX_BLOCK_THREADS);
    if (volume(block) > kernel_max_threads(kernel))
        return REFUSE(DEVICE_INVALID_VALUE,
                      "%" PRIu64 " threads a block; its __launch_bounds__ allow %u", volume(block),
                      kernel_max_threads(kernel));
    return DEVICE_OK;
}

static DeviceStatus check_resources(const Sim *sim, const Kernel *kernel, const Launch *launch,
                                    Phrase *reason) {
    uint64_t resident =
        (uint64_t)sim->options.multiprocessors *
        blocks_per_multiprocessor(kernel, volume(launch->block), launch->shared_bytes);
    if (launch->shared_bytes > kernel->dynamic_shared_limit || !resident)
        return REFUSE(DEVICE_INVALID_VALUE,
                      "%" PRIu64 " bytes of dynamic shared memory; it may have %u",
                      launch->shared_bytes, kernel->dynamic_shared_limit);
    if (launch->cooperative && volume(launch->grid) > resident)
        return REFUSE(DEVICE_COOPERATIVE_TOO_LARGE,
                      "%" PRIu64 " cooperating blocks; only %" PRIu64 " can be resident",
                      volume(launch->grid), resident);
    return DEVICE_OK;
}

DeviceStatus check_launch(Sim *sim, const Kernel *kernel, const Launch *launch) {
    Phrase reason;
    DeviceStatus status = check_shape(kernel, launch, &reason);
    if (!status) status = check_resources(sim, kernel, launch, &reason);
    Finding *finding =
        status ? finding_add(sim, (FindingKey){kernel, "launch-error", false, NULL, NULL, 0})
               : NULL;
    if (finding) {
        finding_say(finding, "%s is launched with %s", kernel->function->name, reason.text);
        finding->why =
            "A GPU refuses this launch, so the kernel never runs. Nothing says so unless the "
            "program calls cudaGetLastError().";
    }
    return status;
}
