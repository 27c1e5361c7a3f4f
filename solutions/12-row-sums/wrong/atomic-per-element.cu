// Every thread adds its column straight to the sums.
// expect: technique no-atomic-per-element
#include "row_sums.cuh"

__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]) {
    unsigned t = threadIdx.x;
    if (t < ROWS) sums[t] = 0;
    __syncthreads();
    for (int row = 0; row < ROWS; row++) atomicAdd(&sums[row], tile[row][t]);
}
