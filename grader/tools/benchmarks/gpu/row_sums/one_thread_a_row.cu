// Eight threads do all the work, and all eight read the same bank at every step.
#include "row_sums.cuh"

__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]) {
    if (threadIdx.x >= ROWS) return;
    float sum = 0;
    for (int column = 0; column < COLUMNS; column++) sum += tile[threadIdx.x][column];
    sums[threadIdx.x] = sum;
}
