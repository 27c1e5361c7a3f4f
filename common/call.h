// The arguments of one call to `reduce`, in a form that suits every lab.
#pragma once

#include <stdint.h>

enum { REDUCELAB_SPARE_SCRATCH = 4096, REDUCELAB_TILE_ROWS = 8, REDUCELAB_TILE_COLUMNS = 64 };

typedef struct {
    uint64_t in, second, out, scratch;  // device addresses; `second` is weights or a second input
    uint64_t n, count;
} ReducelabCall;

#ifdef __cplusplus
extern "C" {
#endif
// entry.cuh defines these beside the student's code.
void reducelab_call(const ReducelabCall *call);
extern const char reducelab_problem[];  // such as "int:sum:plain"; for the plain main only
#ifdef __cplusplus
}
#endif
