// Mistakes in host code, and correct programs that look like them.
#include <unistd.h>

#include <vector>

#include "expect.cuh"
#include "host_side.cuh"

constexpr int N = 64, BYTES = N * sizeof(int);

__managed__ int managed_total;

__global__ void store(int *to, int stride = 1) {
    to[threadIdx.x * stride] = 1;
}

__global__ void add(const int *from, int *total) {
    atomicAdd(total, from[threadIdx.x]);
}

__global__ void publish(int *data, volatile int *flag) {
    *data = 7;
    __threadfence_system();
    *flag = 1;
}

void fold(int blocks, int threads, const int *source, int *sums) {
    fold<<<blocks, threads>>>(source, sums);
}

int *zeros(size_t bytes = BYTES) {
    int *memory = nullptr;
    cudaMalloc(&memory, bytes);
    cudaMemset(memory, 0, bytes);
    cudaDeviceSynchronize();
    return memory;
}

int *managed() {
    int *memory = nullptr;
    cudaMallocManaged(&memory, BYTES);
    return memory;
}

int *pinned(size_t bytes = BYTES) {
    int *memory = nullptr;
    cudaMallocHost(&memory, bytes);
    return memory;
}

cudaStream_t stream(unsigned flags = cudaStreamNonBlocking) {
    cudaStream_t created = nullptr;
    cudaStreamCreateWithFlags(&created, flags);
    return created;
}

cudaEvent_t event() {
    cudaEvent_t created = nullptr;
    cudaEventCreate(&created);
    return created;
}

void blocking_streams() {
    int *values = zeros(), *total = zeros();
    store<<<1, N, 0, stream(0)>>>(values);
    add<<<1, N, 0, stream(0)>>>(values, total);  // blocking-streams
}

void event_too_early() {
    int *values = zeros(), *total = zeros();
    cudaStream_t first = stream(), second = stream();
    cudaEvent_t stored = event();
    cudaEventRecord(stored, first);
    store<<<1, N, 0, first>>>(values);
    cudaStreamWaitEvent(second, stored);
    add<<<1, N, 0, second>>>(values, total);  // event-too-early
}

void copy_back_too_early() {
    int *values = zeros(), host[N];
    store<<<1, N, 0, stream()>>>(values);
    cudaMemcpy(host, values, BYTES, cudaMemcpyDeviceToHost);  // copy-back-too-early
}

void free_too_early() {
    int *values = zeros();
    store<<<1, N, 0, stream()>>>(values);
    cudaFreeAsync(values, stream());  // free-too-early
}

void ordered_streams() {
    int *values = zeros(2 * BYTES), *total = zeros();
    cudaStream_t first = stream(), second = stream();
    cudaEvent_t stored = event();
    store<<<1, N, 0, first>>>(values, 2);
    store<<<1, N, 0, second>>>(values + 1, 2);
    cudaEventRecord(stored, second);
    cudaStreamWaitEvent(first, stored);
    cudaEventRecord(stored, first);
    cudaStreamWaitEvent(second, stored);
    add<<<1, N, 0, first>>>(values, total);
    add<<<1, N, 0, second>>>(values, total);
    cudaStreamSynchronize(first);
    cudaStreamSynchronize(second);
    cudaMemsetAsync(total, 0, sizeof(int));
    add<<<1, N, 0, stream(0)>>>(values, total);
    store<<<1, N>>>(values);
}

void wrong_stream_awaited() {
    int *values = zeros(), *host = pinned();
    cudaMemcpyAsync(host, values, BYTES, cudaMemcpyDeviceToHost, stream());
    cudaStreamSynchronize(stream());
    EXPECT(host[3] == 0);  // wrong-stream-awaited
}

void source_overwritten() {
    int *values = zeros(), *host = pinned();
    cudaMemcpyAsync(values, host, BYTES, cudaMemcpyHostToDevice);
    EXPECT(host[0] == 0);
    host[1] = 5;  // source-overwritten
}

void after_a_neighbour() {
    volatile int *values = managed();
    store<<<1, 1>>>(const_cast<int *>(values));
    values[1] = 2;
    EXPECT(values[0] == 1);  // after-a-neighbour
}

constexpr int LONG = 3000;  // ints, which end in the middle of a page

__global__ void store_long(int *to) {
    for (int i = threadIdx.x; i < LONG; i += blockDim.x) to[i] = 1;
}

int *being_stored() {
    int *values;
    cudaMallocManaged(&values, 2 * LONG * sizeof(int));
    store_long<<<1, N>>>(values);
    return values;
}

void last_of_many() {
    volatile int *values = being_stored();
    EXPECT(values[LONG - 1] == 1);  // last-of-many
}

void saved_too_early() {
    FILE *file = fopen("/dev/null", "wb");
    int *values = being_stored();
    EXPECT(fwrite(values, sizeof(int), LONG, file) == LONG);  // saved-too-early
    fclose(file);
}

void managed_variable() {
    add<<<1, N>>>(zeros(), &managed_total);
    EXPECT(managed_total == 0);  // managed-variable
}

void double_buffering() {
    for (int half : {N, 3000}) {
        size_t bytes = half * sizeof(int);
        int *host = pinned(2 * bytes), *device = zeros(2 * bytes), *total = zeros(), ends[2];
        cudaStream_t streams[] = {stream(), stream()};
        EXPECT(pipe(ends) == 0);
        std::vector<int> ones(half, 1);
        for (int turn = 0; turn < 6; turn++) {
            int side = turn % 2, *mine = host + side * half;
            cudaStreamSynchronize(streams[side]);
            if (turn < 3)
                for (int i = 0; i < half; i++) mine[i] = 1;
            else
                EXPECT(write(ends[1], ones.data(), bytes) > 0 &&
                       read(ends[0], mine, bytes) == static_cast<ssize_t>(bytes));
            cudaMemcpyAsync(device + side * half, mine, bytes, cudaMemcpyDefault, streams[side]);
            add<<<1, N, 0, streams[side]>>>(device + side * half, total);
        }
        cudaDeviceSynchronize();
        cudaMemcpy(host, total, sizeof(int), cudaMemcpyDeviceToHost);
        EXPECT(*host == 6 * N);
    }
}

void polling() {
    int *data = pinned();
    volatile int *flag = pinned();
    publish<<<1, 1>>>(data, flag);
    while (!*flag) continue;
    EXPECT(*data == 7);
}

void probing() {
    void *memory = nullptr;
    for (size_t bytes = size_t{1} << 50; cudaMalloc(&memory, bytes) != cudaSuccess;) bytes >>= 10;
    int value = 0;
    cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(9999), 0);
    cudaFuncSetAttribute(add, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20);
    cudaSetDevice(1);
    for (int byte : {-1, 0xFF, 0x3F3F3F3F}) cudaMemset(memory, byte, 4);
    cudaMemcpy(pinned(), memory, BYTES, cudaMemcpyDeviceToHost);  // partly written
    cudaFree(memory);
    cudaDeviceReset();
    store<<<1, N>>>(zeros());
}

void kernel_after_free() {
    int *values = zeros();
    cudaFree(values);  // kernel-after-free
    store<<<1, N>>>(values);
}

void host_after_reset() {
    volatile int *values = managed();
    cudaDeviceReset();  // host-after-reset
    values[0] = 1;
}

void failed_allocation() {
    int *values = nullptr;
    cudaMalloc(&values, size_t{1} << 50);  // failed-allocation
    store<<<1, N>>>(values);
}

void add_and_fetch(const int *values) {
    int *total = zeros(), result = 0;
    add<<<1, N>>>(values, total);
    cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
}

void failed_copy() {
    int *values = nullptr, host[N] = {};
    cudaMalloc(&values, BYTES);
    cudaMemcpy(host, values, BYTES, cudaMemcpyHostToDevice);  // failed-copy
    add_and_fetch(values);
}

void short_copy() {
    int *values = nullptr, host[N] = {};
    cudaMalloc(&values, BYTES);
    cudaMemcpy(values, host, N, cudaMemcpyHostToDevice);  // short-copy
    add_and_fetch(values);
}

void destroyed_stream() {
    cudaStream_t gone = stream();
    cudaStreamDestroy(gone);
    cudaStreamSynchronize(gone);  // destroyed-stream
}

void unawaited_event() {
    cudaEvent_t start = event(), end = event();
    float milliseconds = 0;
    cudaEventRecord(start);
    cudaEventRecord(end);
    cudaEventElapsedTime(&milliseconds, start, end);  // unawaited-event
}

void kernel_in_a_header() {
    int never_used;  // unused
    int *source = zeros(), *sums = zeros(), result = 0;
    store<<<1, 1>>>(source);
    fold(2, 1, source, sums);
    cudaMemcpy(&result, sums, sizeof result, cudaMemcpyDeviceToHost);
}

int main(int, char **argv) {
    return run_scenario(argv[1], {
                                     {"blocking-streams", blocking_streams},
                                     {"event-too-early", event_too_early},
                                     {"copy-back-too-early", copy_back_too_early},
                                     {"free-too-early", free_too_early},
                                     {"ordered-streams", ordered_streams},
                                     {"wrong-stream-awaited", wrong_stream_awaited},
                                     {"source-overwritten", source_overwritten},
                                     {"after-a-neighbour", after_a_neighbour},
                                     {"last-of-many", last_of_many},
                                     {"saved-too-early", saved_too_early},
                                     {"managed-variable", managed_variable},
                                     {"double-buffering", double_buffering},
                                     {"polling", polling},
                                     {"probing", probing},
                                     {"kernel-after-free", kernel_after_free},
                                     {"host-after-reset", host_after_reset},
                                     {"failed-allocation", failed_allocation},
                                     {"failed-copy", failed_copy},
                                     {"short-copy", short_copy},
                                     {"destroyed-stream", destroyed_stream},
                                     {"unawaited-event", unawaited_event},
                                     {"kernel-in-a-header", kernel_in_a_header},
                                 });
}
