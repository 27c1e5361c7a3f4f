// Eight blocks each add a float to one total and take a ticket. Prints the order, then the total.
#include <cstdio>

constexpr unsigned BLOCKS = 8;
__device__ unsigned tickets_taken = 0;
__device__ unsigned arrivals[BLOCKS];
__device__ float total = 0;

__global__ void arrive() {
    float sign = blockIdx.x % 2 ? -1.0F : 1.0F;
    atomicAdd(&total, sign * 1000.0F / (7 + blockIdx.x));
    arrivals[atomicAdd(&tickets_taken, 1)] = blockIdx.x;
}

__global__ void print_run() {
    for (unsigned block : arrivals) printf("%u ", block);
    printf("%.9g\n", total);
}

int main() {
    arrive<<<BLOCKS, 1>>>();
    print_run<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
