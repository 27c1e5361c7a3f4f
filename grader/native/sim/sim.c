// Puts the simulator together as a Device.
#include <stdlib.h>

#include "sim/checks/checks.h"
#include "sim/machine/machine.h"

enum { DEFAULT_MULTIPROCESSORS = 4, MAX_MULTIPROCESSORS = 256 };
#define DEFAULT_STEP_LIMIT 2000000000ULL
#define DEFAULT_STALL_LIMIT 200000000ULL
#define DEFAULT_MEMORY_LIMIT (1ULL << 30)
#define START_OF_HEAP 0x100000000000ULL

static DeviceStatus synchronize(Device *device) {
    return ((Sim *)device)->fault;
}

static void destroy(Device *device) {
    Sim *sim = (Sim *)device;
    checks_free(sim);
    modules_free(sim);
    heap_free(sim);
    arena_free(&sim->text);
    free(sim);
}

Device *sim_create(const SimOptions *options) {
    Sim *sim = allocate_zeroed(1, sizeof *sim);
    *sim = (Sim){.device = {.launch = launch_kernel,
                            .synchronize = synchronize,
                            .destroy = destroy,
                            .name = "reducelab simulator"},
                 .options = *options,
                 .next_address = START_OF_HEAP,
                 .garbage_seed = options->seed,
                 .traced_block = -1};
    if (options->multiprocessors < 1 || options->multiprocessors > MAX_MULTIPROCESSORS)
        sim->options.multiprocessors = DEFAULT_MULTIPROCESSORS;
    if (!options->stall_limit) sim->options.stall_limit = DEFAULT_STALL_LIMIT;
    if (!options->memory_limit) sim->options.memory_limit = DEFAULT_MEMORY_LIMIT;
    sim_set_step_limit(&sim->device, options->step_limit);
    heap_install(&sim->device);
    copies_install(&sim->device);
    modules_install(&sim->device);
    properties_install(&sim->device);
    checks_create(sim);
    return &sim->device;
}

void sim_watch_input(Device *device, uint64_t address, size_t size) {
    ((Sim *)device)->input_address = address;
    ((Sim *)device)->input_size = size;
}

void sim_trace_block(Device *device, int64_t block) {
    ((Sim *)device)->traced_block = block;
}

void sim_set_step_limit(Device *device, uint64_t warp_instructions) {
    ((Sim *)device)->options.step_limit =
        warp_instructions ? warp_instructions : DEFAULT_STEP_LIMIT;
}

void sim_set_case(Device *device, const char *label) {
    Sim *sim = (Sim *)device;
    sim->case_label = label ? arena_text(&sim->text, label, strlen(label)) : NULL;
}

void sim_write_unsupported(Device *device, Json *json, const char *key) {
    const Sim *sim = (Sim *)device;
    if (!sim->unsupported.message[0]) {
        json_string(json, key, NULL);
        return;
    }
    json_open(json, key, '{');
    json_string(json, "message", sim->unsupported.message);
    write_site(json, sim->unsupported.site);
    json_close(json, '}');
}
