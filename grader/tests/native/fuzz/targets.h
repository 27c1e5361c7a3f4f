// What `make fuzz` feeds. Any bytes may be refused, but none may crash, leak or hang.
#pragma once

#include <stddef.h>
#include <stdint.h>

// PTX text or a fat binary: loads it, and briefly runs its first kernels.
int fuzz_ptx(const uint8_t *data, size_t size);
// All that a submission sends: serves it as a lab, and as a whole program.
int fuzz_messages(const uint8_t *data, size_t size);
