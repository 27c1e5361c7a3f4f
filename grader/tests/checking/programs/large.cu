// Things that are large or long. The argument chooses which.
#include <cstdio>
#include <string>

__global__ void mark(char *bytes, size_t at) {
    bytes[at] = 7;
}
__global__ void nothing() {}
__global__ void collide(int *cell) {
    *cell = blockIdx.x;
}
__global__ void spin(volatile int *cell) {
    for (;;) *cell += 1;  // spins
}
__global__ void poll(volatile int *cell, int most) {
    if (!most)
        while (!*cell) continue;
    for (int i = 0; i < most && !*cell; i++) continue;
}
__global__ void count(volatile int *cell) {
    for (int i = 0; i < 50000; i++) *cell += 1;
}
__global__ void say_lines(int count) {
    for (int i = 0; i < count; i++) printf("%999d\n", i);
}
__global__ void say(const char *text) {
    printf("%d", printf("%s%*d%%", text, 2, 1));
}

int main(int, char **argv) {
    std::string mode = argv[1];
    int *cell;
    cudaMalloc(&cell, sizeof(int));
    cudaMemset(cell, 0, sizeof(int));
    if (mode == "sparse") {
        size_t size = size_t{40} << 30;
        char *bytes, last = 0;
        if (cudaMalloc(&bytes, size) == cudaErrorMemoryAllocation) return puts("no room") < 0;
        mark<<<1, 1>>>(bytes, size - 1);
        cudaMemcpy(&last, bytes + size - 1, 1, cudaMemcpyDeviceToHost);
        printf("%d\n", last);
    } else if (mode == "fills") {
        for (char *bytes; cudaMalloc(&bytes, 1 << 20) == cudaSuccess;) continue;
    } else if (mode == "launches") {
        for (int i = 0; i < 10003; i++) nothing<<<1, 1>>>();
    } else if (mode == "lines") {
        say_lines<<<1, 1>>>(std::stoi(argv[2]));
    } else if (mode == "string") {
        std::string text(std::stoi(argv[2]), 'x');
        char *copy;
        cudaMalloc(&copy, text.size() + 1);
        cudaMemcpy(copy, text.c_str(), text.size() + 1, cudaMemcpyHostToDevice);
        say<<<1, 1>>>(copy);
    } else if (mode == "polls") {
        poll<<<1, 1>>>(cell, std::stoi(argv[2]));
    } else if (mode == "counts") {
        count<<<1, 1>>>(cell);
    } else if (mode == "null") {
        collide<<<1, 1>>>(nullptr);
    } else {
        int seen;
        collide<<<2, 1>>>(cell);
        cudaMemcpy(&seen, cell, sizeof seen, cudaMemcpyDeviceToHost);
        puts("raced");
        if (mode == "kernel-spins") spin<<<1, 1>>>(cell);
        for (volatile bool spins = mode == "host-spins"; spins;) continue;
    }
    cudaDeviceSynchronize();
}
