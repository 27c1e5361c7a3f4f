// Lab 03's tree, on all eight rows at each level.
#include "row_sums.cuh"

__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]) {
    __shared__ float partial[ROWS][COLUMNS];
    int thread = threadIdx.x;
    for (int row = 0; row < ROWS; row++) partial[row][thread] = tile[row][thread];
    __syncthreads();
    for (int stride = COLUMNS / 2; stride > 0; stride /= 2) {
        if (thread < stride) {
            for (int row = 0; row < ROWS; row++)
                partial[row][thread] += partial[row][thread + stride];
        }
        __syncthreads();  // the next level reads what this one wrote
    }
    if (thread < ROWS) sums[thread] = partial[thread][0];
}
