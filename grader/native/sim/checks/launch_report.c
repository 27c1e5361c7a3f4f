// The latest launch as JSON.
#include "sim/checks/counters.h"
#include "sim/checks/trace.h"

static void write_counters(Json *json, const Counters *counters, bool with_zeros) {
    json_open(json, "counters", '{');
#define WRITE(name) \
    if (with_zeros || counters->name) json_uint(json, #name, counters->name);
    COUNTER_LIST(WRITE)
#undef WRITE
    json_close(json, '}');
}

static Counters combined(Counters total, const Counters *line) {
    Counters sum;
#define ADD(name) sum.name = total.name + line->name;
    COUNTER_LIST(ADD)
#undef ADD
    sum.worst_bank_conflict = larger(total.worst_bank_conflict, line->worst_bank_conflict);
    sum.most_input_bytes_per_thread =
        larger(total.most_input_bytes_per_thread, line->most_input_bytes_per_thread);
    return sum;
}

static void write_size(Json *json, const char *key, const uint32_t size[3]) {
    json_open(json, key, '[');
    for (int axis = 0; axis < 3; axis++) json_uint(json, NULL, size[axis]);
    json_close(json, ']');
}

static void write_headers(Json *json, const struct Profile *profile) {
    const SourceFile *files = profile->module->files.items;
    json_open(json, "headers", '[');
    for (uint32_t i = 0; i < profile->module->files.count; i++)
        if (profile->file_ran[i] && files[i].in_toolkit) json_string(json, NULL, files[i].path);
    json_close(json, ']');
}

static void write_lines(Json *json, const struct Profile *profile) {
    json_open(json, "lines", '[');
    for (uint32_t site = 1; site < profile->module->sites.count; site++) {
        if (!profile->by_site[site].instructions) continue;
        json_open(json, NULL, '{');
        write_site(json, profile->module->sites.items[site]);
        write_counters(json, &profile->by_site[site], false);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void sim_write_launch(Device *device, Json *json, const char *key, bool by_line) {
    const Sim *sim = (Sim *)device;
    const struct Profile *profile = sim->profile;
    if (!profile) {
        json_string(json, key, NULL);
        return;
    }
    Counters total = {0};
    for (uint32_t site = 0; site < profile->module->sites.count; site++)
        total = combined(total, &profile->by_site[site]);
    json_open(json, key, '{');
    json_string(json, "kernel", profile->function->name);
    json_string(json, "symbol", profile->function->symbol);
    write_size(json, "grid", profile->launch.grid);
    write_size(json, "block", profile->launch.block);
    json_uint(json, "shared_bytes", profile->shared_bytes);
    json_bool(json, "cooperative", profile->launch.cooperative);
    write_counters(json, &total, true);
    write_headers(json, profile);
    if (by_line) write_lines(json, profile);
    trace_write(sim, json);
    json_close(json, '}');
}
