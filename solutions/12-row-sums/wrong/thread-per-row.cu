// One thread a row: 56 threads idle, and the other eight share a bank.
// expect: technique all-threads-work
#include "row_sums.cuh"

__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]) {
    unsigned t = threadIdx.x;
    if (t >= ROWS) return;
    float v = 0;
    for (int k = 0; k < COLUMNS; k++) v += tile[t][k];
    sums[t] = v;
}
