// One launch for each mechanism of the time model. The test knows them by name.
#include <cstdio>

constexpr int MEGABYTE = 1 << 18;  // in ints

__device__ void keep(int value, int *out) {
    if (value == 12345) *out = value;
}

template <int UNROLL>
__device__ void walk(const int *in, int count, int *out) {
    int sum = 0;
#pragma unroll UNROLL
    for (int i = 0; i < count; i++) sum += in[i * 32 + threadIdx.x];
    keep(sum, out);
}

__global__ void one_load_in_flight(const int *in, int count, int *out) {
    walk<1>(in, count, out);
}

__global__ void eight_loads_in_flight(const int *in, int count, int *out) {
    walk<8>(in, count, out);
}

__global__ void read_once(const int4 *in, int *out) {
    int4 quad = in[blockIdx.x * blockDim.x + threadIdx.x];
    keep(quad.x + quad.y + quad.z + quad.w, out);
}

__global__ void compute(int rounds, float value, int *out) {
    for (int i = 0; i < rounds; i++) value = value * value + threadIdx.x;
    keep(int(value), out);
}

__global__ void long_integers(int rounds, long long value, int *out) {
#pragma unroll 1
    for (int i = 0; i < rounds; i++) value = value * value + threadIdx.x;
    keep(int(value >> 32), out);
}

__global__ void one_block_works(int rounds, float value, int *out) {
    for (int i = 0; blockIdx.x == 301 && i < rounds; i++) value = value * value + threadIdx.x;
    keep(int(value), out);
}

__global__ void both_sides(const int *in, int *out) {
    if (threadIdx.x % 2) {
        walk<1>(in, 10, out);
    } else {
        walk<1>(in + MEGABYTE, 10, out + 1);
    }
}

__global__ void banks(int stride, int *out) {
    __shared__ volatile int tile[2048];
    for (int i = 0; i < 64; i++)
        tile[threadIdx.x % 32 * stride + threadIdx.x / 32 + i % 2 * 1024] = i;
    keep(stride, out);
}

__global__ void much_shared(int *out) {
    __shared__ volatile int tile[10000];
    tile[threadIdx.x] = 0;
    keep(tile[threadIdx.x], out);
}

__global__ void many_registers(int *out) {
    int values[100];
#pragma unroll
    for (int i = 0; i < 100; i++) values[i] = ((volatile int *)out)[i + 1];
    int sum = 0;
#pragma unroll
    for (int i = 0; i < 100; i++) sum = sum * values[99 - i] + values[i];
    keep(sum, out);
}

__global__ void hot_atomic(int *out) {
    if (threadIdx.x % 32 == 0) atomicAdd(out, 1);
}

__global__ void retries(int *out) {
    int seen = 0;
    for (int guess = -1; guess != seen;) guess = seen, seen = atomicCAS(out, guess, guess + 1);
}

__global__ void sleeps(int *out) {
    __nanosleep(*out);
}

__global__ void watches_the_clock() {
    for (long long start = clock64(); clock64() - start < 5000;) continue;
}

int main() {
    int *in, *out;
    cudaMalloc(&in, 24 * MEGABYTE * sizeof(int));
    cudaMalloc(&out, 512);
    cudaMemset(out, 0, 512);
    cudaMemset(in, 0, 24 * MEGABYTE * sizeof(int));
    // Too large to stay in the test's small L2, so that what follows starts cold.
    read_once<<<16 * MEGABYTE / 1024, 256>>>((int4 *)(in + 8 * MEGABYTE), out);
    one_load_in_flight<<<1, 32>>>(in, 256, out);
    one_load_in_flight<<<1, 32>>>(in, 256, out);
    one_load_in_flight<<<1, 32>>>(in + 2 * MEGABYTE, 256, out);
    eight_loads_in_flight<<<1, 32>>>(in + 3 * MEGABYTE, 256, out);
    both_sides<<<1, 32>>>(in + 4 * MEGABYTE, out);
    compute<<<1, 32>>>(20000, 0, out);
    compute<<<1, 32>>>(200000, 0, out);
    long_integers<<<1, 32>>>(2000, 0, out);
    one_block_works<<<1000, 32>>>(20000, 0, out);
    banks<<<1, 1024>>>(1, out);
    banks<<<1, 1024>>>(32, out);
    much_shared<<<1000, 64>>>(out);
    many_registers<<<600, 128>>>(out);
    hot_atomic<<<4000, 256>>>(out);
    sleeps<<<1, 1>>>(out);
    watches_the_clock<<<1, 1>>>();
    retries<<<4, 1>>>(out);
}
