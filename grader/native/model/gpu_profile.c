#include "model/gpu_profile.h"

#include <math.h>

#include "base/containers.h"

enum { MOST_WARPS = 64, MOST_BLOCKS = 32, MOST_MULTIPROCESSORS = 256 };

static double *constant_named(GpuProfile *gpu, const char *name) {
#define FIND(field) \
    if (strcmp(name, #field) == 0) return &gpu->field;
    GPU_CONSTANTS(FIND)
#undef FIND
    return NULL;
}

static bool is_within(double value, double most) {
    return value >= 1 && value <= most;
}

bool gpu_profile_parse(GpuProfile *gpu, char *text) {
#define UNSET(field) gpu->field = NAN;
    GPU_CONSTANTS(UNSET)
#undef UNSET
    for (char *value = NULL; (value = strsep(&text, ","));) {
        double *constant = constant_named(gpu, strsep(&value, "="));
        if (!constant || !value) return false;
        *constant = strtod(value, &value);
        if (*value) return false;
    }
#define REQUIRE(field) \
    if (!isfinite(gpu->field) || gpu->field < 0) return false;
    GPU_CONSTANTS(REQUIRE)
#undef REQUIRE
    return is_within(gpu->multiprocessors, MOST_MULTIPROCESSORS) &&
           is_within(gpu->threads_per_multiprocessor / 32, MOST_WARPS) &&
           is_within(gpu->blocks_per_multiprocessor, MOST_BLOCKS) && gpu->clock_mhz > 0 &&
           gpu->l1_fill_bytes_per_cycle > 0 && gpu->l2_gbps > 0 && gpu->l2_write_gbps > 0 &&
           gpu->dram_gbps > 0 && gpu->dram_knee > 0 && gpu->dram_latency_ns > 0;
}
