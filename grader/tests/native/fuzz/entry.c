// libFuzzer's entry point. The build names the target.
#include "fuzz/targets.h"

#ifndef FUZZ_TARGET
#define FUZZ_TARGET fuzz_ptx
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return FUZZ_TARGET(data, size);
}
