// For each row, the first warp stores its half and the second then adds its own.
#include "row_sums.cuh"

__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]) {
    unsigned t = threadIdx.x;
    for (int row = 0; row < ROWS; row++) {
        float v = tile[row][t];
        for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
        if (t == 0) sums[row] = v;
        __syncthreads();
        if (t == 32) sums[row] += v;
    }
}
