// Timing queued work with events, from a cold cache.
#include "device/gpu/clock_kernels.h"
#include "device/gpu/gpu_state.h"

enum { FLUSH_THREADS = 256, FLUSH_BYTES_A_BLOCK = 16 * FLUSH_THREADS, FLUSH_CACHE_SIZES = 4 };
static const double SHARING_MICROSECONDS = 10000;  // several of the driver's time slices

static DeviceStatus load_clock_kernels(Gpu *gpu) {
    const Driver *driver = &gpu->driver;
    GpuClock *clock = &gpu->clock;
    CuHandle module = NULL;
    CuResult error = driver->load_module(&module, CLOCK_KERNELS);
    if (!error) error = driver->find_kernel(&clock->pause, module, "pause");
    if (!error) error = driver->find_kernel(&clock->flush, module, "flush");
    if (!error) error = driver->create_event(&clock->start, 0);
    if (!error) error = driver->create_event(&clock->stop, 0);
    return gpu_status(gpu, error);
}

static DeviceStatus prepare_clock(Gpu *gpu) {
    Device *device = &gpu->device;
    GpuClock *clock = &gpu->clock;
    if (clock->ready) return gpu_wait(gpu);
    int cache_bytes = 0;
    RETURN_IF_FAILED(device->get_attribute(device, CU_L2_BYTES, &cache_bytes));
    clock->flush_blocks = (unsigned)cache_bytes / FLUSH_BYTES_A_BLOCK * FLUSH_CACHE_SIZES + 1;
    size_t bytes = (size_t)clock->flush_blocks * FLUSH_BYTES_A_BLOCK;
    RETURN_IF_FAILED(device->allocate(device, bytes, NULL, &clock->flush_buffer));
    RETURN_IF_FAILED(device->allocate(device, sizeof(uint64_t), NULL, &clock->lost_time));
    RETURN_IF_FAILED(load_clock_kernels(gpu));
    RETURN_IF_FAILED(device->fill(device, clock->flush_buffer, 0, bytes));
    clock->ready = true;
    return gpu_wait(gpu);
}

static DeviceStatus queue_kernel(Gpu *gpu, CuHandle kernel, unsigned blocks, unsigned threads,
                                 void **parameters) {
    gpu->queued++;
    return gpu_status(
        gpu, gpu->driver.launch(kernel, blocks, 1, 1, threads, 1, 1, 0, NULL, parameters, NULL));
}

static DeviceStatus queue_pause(Gpu *gpu, double microseconds) {
    uint64_t nanoseconds = (uint64_t)(microseconds * 1000);
    void *parameters[] = {&nanoseconds, &gpu->clock.lost_time};
    return queue_kernel(gpu, gpu->clock.pause, 1, 1, parameters);
}

// Writing the buffer would leave dirty lines, and the timed code would pay to write them back.
static DeviceStatus queue_flush(Gpu *gpu) {
    void *parameters[] = {&gpu->clock.flush_buffer};
    return queue_kernel(gpu, gpu->clock.flush, gpu->clock.flush_blocks, FLUSH_THREADS, parameters);
}

DeviceStatus gpu_start_clock(Device *device, double pause_microseconds) {
    Gpu *gpu = (Gpu *)device;
    RETURN_IF_FAILED(prepare_clock(gpu));
    RETURN_IF_FAILED(queue_pause(gpu, pause_microseconds));
    RETURN_IF_FAILED(queue_flush(gpu));
    RETURN_IF_FAILED(gpu_status(gpu, gpu->driver.record_event(gpu->clock.start, NULL)));
    gpu->clock.running = true;
    return DEVICE_OK;
}

DeviceStatus gpu_stop_clock(Device *device, GpuLap *lap) {
    Gpu *gpu = (Gpu *)device;
    GpuClock *clock = &gpu->clock;
    DeviceStatus room = gpu_make_room(gpu);
    clock->running = false;
    RETURN_IF_FAILED(room);
    RETURN_IF_FAILED(gpu_status(gpu, gpu->driver.record_event(clock->stop, NULL)));
    lap->host_was_late = gpu->driver.query_event(clock->start) != CU_NOT_READY;
    RETURN_IF_FAILED(gpu_wait(gpu));
    float milliseconds = 0;
    CuResult error = gpu->driver.elapsed(&milliseconds, clock->start, clock->stop);
    lap->microseconds = 1000.0 * milliseconds;
    return gpu_status(gpu, error);
}

DeviceStatus gpu_measure_sharing(Device *device, double *share) {
    Gpu *gpu = (Gpu *)device;
    uint64_t lost_nanoseconds = 0;
    RETURN_IF_FAILED(prepare_clock(gpu));
    RETURN_IF_FAILED(queue_pause(gpu, SHARING_MICROSECONDS));
    RETURN_IF_FAILED(
        device->read(device, &lost_nanoseconds, gpu->clock.lost_time, sizeof lost_nanoseconds));
    double lost = (double)lost_nanoseconds / 1000;
    *share = lost < SHARING_MICROSECONDS ? lost / SHARING_MICROSECONDS : 1;
    return DEVICE_OK;
}
