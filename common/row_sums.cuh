// The row-sums lab's own half: a kernel that fills a tile and hands it to the student's function.
#ifndef REDUCELAB_ROW_SUMS_CUH
#define REDUCELAB_ROW_SUMS_CUH

#include "call.h"
#include "reducelab.h"

constexpr int ROWS = REDUCELAB_TILE_ROWS;        // 8
constexpr int COLUMNS = REDUCELAB_TILE_COLUMNS;  // 64, and a block has as many threads

// The student writes this. All 64 threads of a block call it, once `tile` (shared memory) is full.
// It stores the sum of row r in sums[r], which is global memory and holds garbage on entry.
__device__ void row_sums(const float tile[ROWS][COLUMNS], float sums[ROWS]);

__global__ void sum_tile_rows(const float *in, size_t n, float *out) {
    __shared__ float tile[ROWS][COLUMNS];
    const size_t first_row = size_t{blockIdx.x} * ROWS;
    for (int row = 0; row < ROWS; row++) {
        const size_t i = (first_row + row) * COLUMNS + threadIdx.x;
        tile[row][threadIdx.x] = i < n ? in[i] : 0.0F;
    }
    __syncthreads();  // row_sums may read any thread's column
    row_sums(tile, out + first_row);
}

void reduce(const float *in, size_t n, float *out, float * /*scratch*/) {
    constexpr size_t TILE = size_t{ROWS} * COLUMNS;
    if (n > 0) sum_tile_rows<<<(n + TILE - 1) / TILE, COLUMNS>>>(in, n, out);
}

#endif
