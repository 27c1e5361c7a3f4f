// Each warp takes four rows, and each lane two columns of a row.
#include "row_sums.cuh"

__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]) {
    unsigned t = threadIdx.x;
    for (int row = t / 32; row < ROWS; row += 2) {
        float v = tile[row][t % 32] + tile[row][t % 32 + 32];
        for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
        if (t % 32 == 0) sums[row] = v;
    }
}
