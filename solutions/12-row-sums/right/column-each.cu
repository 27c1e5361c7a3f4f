// Each thread takes a column. The two warps meet in shared memory.
#include "row_sums.cuh"

__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]) {
    unsigned t = threadIdx.x;
    __shared__ float halves[2][ROWS];
    for (int row = 0; row < ROWS; row++) {
        float v = tile[row][t];
        for (int gap = 16; gap > 0; gap /= 2) v += __shfl_down_sync(~0u, v, gap);
        if (t % 32 == 0) halves[t / 32][row] = v;
    }
    __syncthreads();
    if (t < ROWS) sums[t] = halves[0][t] + halves[1][t];
}
