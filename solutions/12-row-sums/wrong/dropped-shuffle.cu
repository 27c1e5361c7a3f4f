// The forum's answer with another shuffle. Its value is still thrown away.
// expect: wrong-result dropped-shuffle
#include "row_sums.cuh"

__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]) {
    unsigned t = threadIdx.x;
    float v = 0;
    for (int k = 0; k < 8; k++) v += tile[t / 8][(t + 8 * k) % COLUMNS];
    for (int gap = 4; gap > 0; gap /= 2) __shfl_xor_sync(~0u, v, gap);
    if (t % 8 == 0) sums[t / 8] = v;
}
