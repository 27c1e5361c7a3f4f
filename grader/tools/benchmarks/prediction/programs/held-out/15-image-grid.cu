// The input as an image 2048 wide: a 2-D grid of 16 x 16 blocks, a pixel a thread.
#include "reducelab.h"

constexpr int WIDTH = 2048;

__global__ void sum_image(const int *image, int n, int *total) {
    __shared__ int tile[16][16];
    int tx = threadIdx.x, ty = threadIdx.y;
    int i = (blockIdx.y * 16 + ty) * WIDTH + blockIdx.x * 16 + tx;
    tile[ty][tx] = i < n ? image[i] : 0;
    __syncthreads();
    for (int d = 8; d > 0; d /= 2) {
        if (ty < d) tile[ty][tx] += tile[ty + d][tx];
        __syncthreads();
    }
    for (int d = 8; d > 0; d /= 2) {
        if (ty == 0 && tx < d) tile[0][tx] += tile[0][tx + d];
        __syncthreads();
    }
    if (tx == 0 && ty == 0) atomicAdd(total, tile[0][0]);
}

void reduce(const int *in, size_t n, int *out, int *scratch) {
    cudaMemset(out, 0, sizeof(int));
    if (n == 0) return;
    int height = (n + WIDTH - 1) / WIDTH;
    sum_image<<<dim3(WIDTH / 16, (height + 15) / 16), dim3(16, 16)>>>(in, n, out);
}
