// cub::WarpReduce sums one warp, so each warp takes whole rows, at two columns a lane.
#include <cub/warp/warp_reduce.cuh>

#include "row_sums.cuh"

constexpr int WARP = 32;
constexpr int WARPS = COLUMNS / WARP;

__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]) {
    using WarpReduce = cub::WarpReduce<float>;
    __shared__ WarpReduce::TempStorage storage[ROWS];
    int lane = threadIdx.x % WARP;
    for (int row = threadIdx.x / WARP; row < ROWS; row += WARPS) {
        float sum = WarpReduce(storage[row]).Sum(tile[row][lane] + tile[row][lane + WARP]);
        if (lane == 0) sums[row] = sum;
    }
}
