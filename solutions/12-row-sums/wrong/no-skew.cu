// Every row starts at column 0, so the four rows of a warp use the same banks.
// expect: technique no-bank-conflicts
#include "row_sums.cuh"

__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]) {
    unsigned t = threadIdx.x;
    float v = 0;
    for (int k = 0; k < 8; k++) v += tile[t / 8][t % 8 + 8 * k];
    for (int gap = 4; gap > 0; gap /= 2) v += __shfl_xor_sync(~0u, v, gap);
    if (t % 8 == 0) sums[t / 8] = v;
}
