#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets.h"
#include "sim/sim.h"

enum { BUFFER_BYTES = 1024, SMALL_NUMBER = 70, MOST_KERNELS = 2, MOST_STEPS = 600 };

// Returns where the search goes on, or NULL when there is no further kernel.
static const char *next_kernel_name(const char *from, const char *end, char *name, size_t room) {
    static const char directive[] = ".entry ";
    const char *at = memmem(from, (size_t)(end - from), directive, strlen(directive));
    if (!at) return NULL;
    size_t length = 0;
    for (at += strlen(directive); at < end && length + 1 < room; at++) {
        if (!isalnum((unsigned char)*at) && *at != '_' && *at != '$') break;
        name[length++] = *at;
    }
    name[length] = '\0';
    return at;
}

static uint64_t new_buffer(Device *sim) {
    uint64_t address = 0;
    sim->allocate(sim, BUFFER_BYTES, &(AllocationOptions){0}, &address);
    sim->fill(sim, address, 1, BUFFER_BYTES / 2);  // the other half stays unwritten
    return address;
}

// Shaped like reduce(in, n, out, ...), so that real kernels get past their first load.
static uint64_t fill_parameters(Device *sim, const KernelInfo *info, uint8_t *parameters) {
    uint64_t last_buffer = 0;
    for (uint32_t i = 0; i < info->parameter_count; i++) {
        uint32_t size = info->parameters[i].size;
        uint64_t value = SMALL_NUMBER;
        if (size == sizeof value && i != 1) value = last_buffer = new_buffer(sim);
        if (i == 0 && last_buffer) sim_watch_input(sim, last_buffer, BUFFER_BYTES, 0);
        memcpy(parameters + info->parameters[i].offset, &value,
               size < sizeof value ? size : sizeof value);
    }
    return last_buffer;
}

static void launch_one(Device *sim, const KernelInfo *info, Json *report) {
    uint8_t parameters[DEVICE_MAX_PARAMETER_BYTES] = {0};
    uint64_t out = fill_parameters(sim, info, parameters);
    Launch launch = {.kernel = info->id,
                     .grid = {2, 1, 1},
                     .block = {40, 1, 1},
                     .shared_bytes = 256,
                     .parameters = parameters,
                     .parameter_bytes = info->parameter_bytes};
    if (sim->launch(sim, &launch) != DEVICE_OK) return;
    sim->synchronize(sim);
    sim_write_launch(sim, report, NULL, true);
    uint64_t result = 0;
    sim->read(sim, &result, out, sizeof result);
}

static void run_kernels(Device *sim, int module, const char *text, size_t size, Json *report) {
    char name[256];
    const char *at = text;
    for (int i = 0; i < MOST_KERNELS; i++) {
        at = next_kernel_name(at, text + size, name, sizeof name);
        KernelInfo info;
        if (!at || sim->find_kernel(sim, module, name, &info) != DEVICE_OK) return;
        launch_one(sim, &info, report);
    }
}

static void ignore_printing(void *context, const char *text, size_t length) {
    (void)context, (void)text, (void)length;
}

int fuzz_ptx(const uint8_t *data, size_t size) {
    Device *sim = sim_create(&(SimOptions){.schedule = (Schedule)(size % SCHEDULE_COUNT),
                                           .step_limit = MOST_STEPS,
                                           .memory_limit = 1 << 20,
                                           .print = ignore_printing});
    Json report = {.out = fopen("/dev/null", "w")};
    if (!sim || !report.out) abort();
    sim_trace_block(sim, size % 7 == 0 ? 0 : -1);
    int module = 0;
    if (sim->load_module(sim, data, size, &module) == DEVICE_OK)
        run_kernels(sim, module, (const char *)data, size, &report);
    sim_write_findings(sim, &report, NULL);
    sim_write_unsupported(sim, &report, NULL);
    fclose(report.out);
    sim->destroy(sim);
    return 0;
}
