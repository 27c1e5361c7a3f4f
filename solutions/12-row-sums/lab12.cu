// The eight row sums of a tile: a team of eight threads a row, skewed reads, then shuffles.
#include "row_sums.cuh"

constexpr unsigned ALL_LANES = 0xffffffff;
constexpr int TEAM = COLUMNS / ROWS;  // threads a row

__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]) {
    int row = threadIdx.x / TEAM;
    int member = threadIdx.x % TEAM;

    // Each row starts further along, so the four rows of a warp use different banks.
    float sum = 0;
    for (int step = 0; step < COLUMNS / TEAM; step++) {
        sum += tile[row][(member + (row + step) * TEAM) % COLUMNS];
    }

    // A shuffle changes nothing: it returns the other lane's value, for us to add.
    for (int offset = TEAM / 2; offset > 0; offset /= 2) {
        sum += __shfl_down_sync(ALL_LANES, sum, offset, TEAM);
    }
    if (member == 0) sums[row] = sum;
}
