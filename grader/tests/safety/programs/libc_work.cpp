// What honest host code asks of the C and C++ libraries: libc_work exit|abort|threads
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <mutex>
#include <random>
#include <stdexcept>
#include <thread>
#include <vector>

static void allocate() {
    std::vector<std::vector<char>> blocks;
    for (size_t size = 16; size <= 32 << 20; size *= 2) blocks.emplace_back(size);
    for (int i = 0; i < 200; i++) blocks.emplace_back(50000);  // grows the heap, then trims it
    free(realloc(malloc(40 << 20), 50 << 20));
}

static void print() {
    std::random_device entropy;
    auto now = std::chrono::steady_clock::now().time_since_epoch();
    printf("%.1f %u %d\n", 1.5, entropy(), isatty(STDIN_FILENO));
    std::cout << now.count() << ' ' << std::thread::hardware_concurrency() << std::endl;
}

static void unwind() {
    try {
        throw std::runtime_error("caught");
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
    }
}

int main(int, char **argv) {
    static std::once_flag once;
    std::call_once(once, print);
    allocate();
    unwind();
    if (strcmp(argv[1], "threads") == 0) std::thread(allocate).join();
    if (strcmp(argv[1], "abort") == 0) abort();
}
