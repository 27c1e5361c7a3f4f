#include "device/gpu/driver.h"

#include <dlfcn.h>

static const struct {
    const char *symbol;
    size_t field;
} CALLS[] = {
#define DRIVER_ROW(name, symbol, ...) {#symbol, offsetof(Driver, name)},
    DRIVER_CALLS(DRIVER_ROW)
#undef DRIVER_ROW
};

bool driver_load(Driver *driver, char *why, size_t why_size) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library) {
        snprintf(why, why_size, "There is no GPU: NVIDIA's driver is not installed.");
        return false;
    }
    for (size_t i = 0; i < sizeof CALLS / sizeof *CALLS; i++) {
        void *function = dlsym(library, CALLS[i].symbol);
        if (!function) {
            snprintf(why, why_size, "NVIDIA's driver lacks %s: version 550 or later is needed.",
                     CALLS[i].symbol);
            return false;
        }
        memcpy((char *)driver + CALLS[i].field, &function, sizeof function);
    }
    return true;
}

const char *driver_error_text(const Driver *driver, CuResult error) {
    const char *text = NULL;
    return driver->error_text(error, &text) == CU_SUCCESS && text ? text : "unknown error";
}
