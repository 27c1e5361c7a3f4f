// The baseline: NVIDIA's library, called as its documentation says. For a minimum or a maximum,
// reference.py puts that function in the place of the sum.
#include <cub/device/device_reduce.cuh>

#include "reducelab.h"

using reducelab::Element;

void reduce(const Element *in, size_t n, Element *out, Element * /*scratch*/) {
    static void *storage = nullptr;
    static size_t capacity = 0;
    const int count = static_cast<int>(n);  // n is at most 2^30, and CUB is faster with an int

    size_t needed = 0;
    cub::DeviceReduce::Sum(nullptr, needed, in, out, count);
    if (needed > capacity) {
        cudaFree(storage);
        cudaMalloc(&storage, needed);
        capacity = needed;
    }
    cub::DeviceReduce::Sum(storage, needed, in, out, count);
}
