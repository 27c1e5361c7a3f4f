// Loops that repeat one launch. The argument chooses which.
#include <cstdio>
#include <string>

constexpr int N = 2048, THREADS = 256, BLOCKS = N / THREADS, ROUNDS = 20;
__constant__ int factor;

__device__ int me() {
    return blockIdx.x * blockDim.x + threadIdx.x;
}
__global__ void fill(int *out) {
    out[me()] = me();
}
__global__ void scale(const int *in, int *out) {
    out[me()] = factor * in[me()];
}
__global__ void increment(int *cells) {
    cells[me()] += 1;
}
__global__ void scatter(const int *places, int *out) {
    out[places[me()]] = me();
}
__global__ void fill_if_positive(const int *in, const int *spare, int *out) {
    out[me()] = in[me()] >= 0 ? 1 : spare[me()];
}
__global__ void arrive(int *ticket, int *first) {
    if (atomicAdd(ticket, 1) == 0) *first = blockIdx.x;
}
__global__ void say() {
    printf("x");
}

int *allocate() {
    int *cells;
    cudaMalloc(&cells, N * sizeof(int));
    return cells;
}

int get(const int *cell) {
    int value;
    cudaMemcpy(&value, cell, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}

void put(int *cell, int value) {
    cudaMemcpy(cell, &value, sizeof value, cudaMemcpyHostToDevice);
}
void set_factor(int value) {
    cudaMemcpyToSymbol(factor, &value, sizeof value);
}

int main(int, char **argv) {
    std::string mode = argv[1];
    int *a = allocate(), *b = allocate(), *unwritten = allocate(), *managed;
    cudaMallocManaged(&managed, N * sizeof(int));
    fill<<<BLOCKS, THREADS>>>(a);
    cudaDeviceSynchronize();
    set_factor(2);
    for (int round = 0; round < ROUNDS; round++) {
        bool is_last = round == ROUNDS - 1;
        if (mode == "pipeline") {
            scale<<<BLOCKS, THREADS>>>(a, b);
            increment<<<BLOCKS, THREADS>>>(b);
        } else if (mode == "changes") {
            if (round == 4) put(a + 7, 10);
            if (round == 8) set_factor(3);
            if (round == 12) increment<<<BLOCKS, THREADS>>>(a);
            if (round == 15) cudaMemcpy(a + 7, a + 1, sizeof(int), cudaMemcpyDeviceToDevice);
            if (is_last) cudaMemset(a, 0, N * sizeof(int));
            scale<<<BLOCKS, THREADS>>>(a, b);
        } else if (mode == "managed") {
            managed[7] = is_last ? 5 : 1;
            scale<<<BLOCKS, THREADS>>>(managed, b);
        } else if (mode == "late-host-race") {
            scale<<<BLOCKS, THREADS>>>(a, managed);
            if (!is_last) cudaDeviceSynchronize();
            printf("%d ", managed[7]);
            continue;
        } else if (mode == "in-place") {
            increment<<<BLOCKS, THREADS>>>(b = a);
        } else if (mode == "late-race") {
            if (is_last) put(a + N - 1, 7);
            scatter<<<BLOCKS, THREADS>>>(a, b);
        } else if (mode == "late-unwritten") {
            if (is_last) put(a + 7, -1);
            fill_if_positive<<<BLOCKS, THREADS>>>(a, unwritten, b);
        } else if (mode == "arrivals") {
            put(a, 0), put(b + 7, 0);
            arrive<<<BLOCKS, 1>>>(a, b + 7);
        } else {
            say<<<1, 1>>>();
            continue;
        }
        printf("%d ", get(b + 7));
    }
    cudaDeviceSynchronize();
}
