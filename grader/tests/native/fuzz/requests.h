// Turns a fuzzer's bytes into requests. Random bytes are almost never a request that gets past the
// reader, so each byte here picks from the values that matter: counts, edges and real addresses.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// What a fair program sends first: a module, a kernel's name and an allocation.
void requests_write_opening(FILE *stream, bool whole_program);
void requests_write(FILE *stream, const uint8_t *data, size_t size);
