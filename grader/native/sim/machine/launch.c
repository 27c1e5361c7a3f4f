// One launch, from its arguments to its printed output.
#include <stdarg.h>
#include <stdlib.h>

#include "sim/checks/checks.h"
#include "sim/machine/machine.h"

#define MAX_THREAD_STATE_BYTES (4ULL << 30)

DeviceStatus give_up(Sim *sim, Site site, const char *format, ...) {
    if (sim->unsupported.message[0]) return DEVICE_NOT_SUPPORTED;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sim->unsupported.message, sizeof sim->unsupported.message, format, arguments);
    va_end(arguments);
    sim->unsupported.site = site;
    return DEVICE_NOT_SUPPORTED;
}

// PTX keeps no parameter names, so an allocation is known by its place in the launch.
static void name_arguments(Run *run, bool named) {
    static const char *const NAMES[] = {"argument_1", "argument_2",  "argument_3",  "argument_4",
                                        "argument_5", "argument_6",  "argument_7",  "argument_8",
                                        "argument_9", "argument_10", "argument_11", "argument_12"};
    const Function *function = run->kernel->function;
    for (uint32_t i = 0; i < function->parameters.count && i < COUNT_OF(NAMES); i++) {
        FrameSlot slot = function->parameters.items[i];
        uint64_t address = slot.size == 8 ? read_bits(run->parameters.bytes + slot.offset, 8) : 0;
        Allocation *allocation = heap_holding(run->sim, address, 0);
        if (allocation && allocation->storage.address == address)
            allocation->argument = named ? NAMES[i] : NULL;
    }
}

static Run begin_run(Sim *sim, const Kernel *kernel, const Launch *launch, uint64_t seed) {
    Run run = {.sim = sim,
               .kernel = kernel,
               .module = kernel->module,
               .launch = launch,
               .serial = ++sim->run_serial,
               .random = seed,
               .block_threads = (uint32_t)volume(launch->block),
               .block_count = (uint32_t)volume(launch->grid),
               .tallies = allocate_zeroed(kernel->module->locations.count, sizeof(Tally))};
    storage_create(&run.parameters, launch->parameter_bytes, NULL);
    if (launch->parameter_bytes)
        memcpy(run.parameters.bytes, launch->parameters, launch->parameter_bytes);
    memset(run.parameters.states, BYTE_WRITTEN, launch->parameter_bytes);
    return run;
}

static void perform(Run *run) {
    name_arguments(run, true);
    EMIT(run_begins, run);
    schedule_grid(run);
    EMIT(run_ends, run);
    name_arguments(run, false);
}

static void end_run(Run *run) {
    undo_free(&run->undo);
    storage_free(&run->parameters);
    free(run->tallies);
    free(run->printed.items);
}

// The host can read managed memory without telling anyone, so all of it counts as read.
static void hand_over_to_host(const Run *run) {
    Sim *sim = run->sim;
    for (uint32_t i = 0; i < sim->allocations.count; i++) {
        Storage *storage = &sim->allocations.items[i]->storage;
        if (storage->is_borrowed) use_stored_marks(sim, storage, 0, storage->size);
    }
    if (run->printed.count && sim->options.print)
        sim->options.print(sim->options.print_context, run->printed.items, run->printed.count);
}

// A read that a later store overtakes is a race only if its value was used. That is known too
// late, so the launch is undone and repeated exactly, this time with those reads marked.
static DeviceStatus run_launch(Sim *sim, const Kernel *kernel, const Launch *launch) {
    uint64_t seed = hash_pair(sim->options.seed, sim->run_serial);
    struct Overtaken *overtaken = overtaken_create();
    findings_checkpoint(sim);
    Run run = begin_run(sim, kernel, launch, seed);
    run.overtaken = overtaken;
    perform(&run);
    if (!is_out_of_steps(&run) && overtaken_begin_replay(overtaken)) {
        undo_restore(&run.undo);
        findings_roll_back(sim);
        end_run(&run);
        run = begin_run(sim, kernel, launch, seed);
        run.overtaken = overtaken;
        perform(&run);
    }
    overtaken_free(overtaken);
    hand_over_to_host(&run);
    end_run(&run);
    return run.status;
}

// grid.sync() keeps its counter in memory that the driver provides.
static DeviceStatus prepare_grid_workspace(Sim *sim) {
    enum { WORKSPACE_BYTES = 16 };
    if (!sim->grid_workspace) {
        Allocation *workspace =
            heap_allocate(sim, WORKSPACE_BYTES, &(AllocationOptions){.name = "grid_barrier"});
        if (!workspace) return DEVICE_OUT_OF_MEMORY;
        workspace->is_variable = true;
        sim->grid_workspace = workspace->storage.address;
    }
    return sim->device.fill(&sim->device, sim->grid_workspace, 0, WORKSPACE_BYTES);
}

static bool is_too_large(const Sim *sim, const Kernel *kernel, const Launch *launch) {
    uint64_t resident_threads = (uint64_t)sim->options.multiprocessors * MULTIPROCESSOR_THREADS;
    uint64_t thread_bytes = 2ULL * kernel->stack_bytes + 12ULL * kernel->register_count;
    return volume(launch->grid) > UINT32_MAX ||
           resident_threads * thread_bytes > MAX_THREAD_STATE_BYTES;
}

DeviceStatus launch_kernel(Device *device, const Launch *launch) {
    Sim *sim = (Sim *)device;
    const Kernel *kernel = kernel_with_id(sim, launch->kernel);
    if (!kernel) return DEVICE_INVALID_FUNCTION;
    if (launch->parameter_bytes < kernel->function->parameter_bytes) return DEVICE_INVALID_VALUE;
    DeviceStatus status = sim->fault ? sim->fault : check_launch(sim, kernel, launch);
    if (!status && launch->cooperative) status = prepare_grid_workspace(sim);
    if (status) return status;
    if (is_too_large(sim, kernel, launch))
        sim->fault =
            give_up(sim, (Site){0},
                    "the launch of %s needs more blocks or local memory than the simulator has",
                    kernel->function->name);
    else
        sim->fault = run_launch(sim, kernel, launch);
    return sim->fault == DEVICE_NOT_SUPPORTED ? sim->fault : DEVICE_OK;
}
