// A warp-wide sum, like cub::WarpReduce, covers 32 of the 64 columns.
// expect: wrong-result
#include "row_sums.cuh"

__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]) {
    unsigned t = threadIdx.x;
    for (int row = 0; row < ROWS; row++) {
        float v = tile[row][t];
        for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
        if (t == 0) sums[row] = v;
    }
}
