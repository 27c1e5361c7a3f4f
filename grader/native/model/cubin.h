// Finds one kernel in the ELF file that ptxas wrote.
#pragma once

#include "base/containers.h"

enum { MACHINE_OP_BYTES = 16 };

typedef struct {
    Substring text;        // its instructions, and those of every function that it calls
    uint32_t registers;    // for each thread
    uint32_t *text_lines;  // for each instruction, the line of PTX that it came from; use free()
} CubinKernel;

// False if the kernel, its register count or its line table is missing. The file may be anything.
bool cubin_find_kernel(Substring cubin, const char *symbol, CubinKernel *kernel);
