// Questions about a kernel: its attributes and its occupancy.
#include <string.h>

#include "runtime/registry.h"

enum { FUNCTION_MAX_DYNAMIC_SHARED = 8, FUNCTION_CARVEOUT = 9, DEFAULT_CARVEOUT = -1 };

// The part of cudaFuncAttributes that CUDA 12 and 13 share.
typedef struct {
    size_t shared_bytes, constant_bytes, local_bytes;
    int max_threads_per_block, registers, ptx_version, binary_version;
    int cache_mode, max_dynamic_shared_bytes, carveout, cluster_settings[6];
} FunctionAttributes;

// One piece of PTX or machine code in a fat binary.
typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t unused[3], architecture;
} FatBinaryEntry;

// The newest architecture in the module that the device can run. CUB picks its tuning by it.
static int architecture(const Module *module) {
    uint32_t device =
        10 * reducelab_attribute(ATTRIBUTE_MAJOR) + reducelab_attribute(ATTRIBUTE_MINOR);
    const char *entries = (const char *)module->image + module->image->header_size;
    uint32_t best = 0;
    FatBinaryEntry entry;
    for (uint64_t at = 0; at + sizeof entry <= module->image->size;
         at += entry.header_size + entry.size) {
        memcpy(&entry, entries + at, sizeof entry);
        if (entry.architecture <= device && entry.architecture > best) best = entry.architecture;
    }
    return best ? best : device;
}

Error cudaFuncGetAttributes(FunctionAttributes *attributes, const void *function) {
    Symbol *kernel = NULL;
    Error error = reducelab_find_kernel(function, &kernel);
    if (error) return error;
    const KernelLayout *layout = kernel->layout;
    int spare = reducelab_attribute(ATTRIBUTE_SHARED_PER_BLOCK) - layout->static_shared_bytes;
    int version = architecture(kernel->module);
    *attributes = (FunctionAttributes){
        .shared_bytes = layout->static_shared_bytes,
        .local_bytes = layout->local_bytes,
        .max_threads_per_block = layout->max_threads_per_block,
        .registers = layout->registers,
        .ptx_version = version,
        .binary_version = version,
        .max_dynamic_shared_bytes =
            kernel->allowed_shared_bytes ? kernel->allowed_shared_bytes : spare,
        .carveout = DEFAULT_CARVEOUT,
    };
    return SUCCESS;
}

Error cudaFuncSetAttribute(const void *function, int attribute, int value) {
    Symbol *kernel = NULL;
    Error error = reducelab_find_kernel(function, &kernel);
    if (error || attribute == FUNCTION_CARVEOUT) return error;
    if (attribute != FUNCTION_MAX_DYNAMIC_SHARED) reducelab_unsupported("thread block clusters");
    error = ASK(REQUEST_ALLOW_SHARED, kernel->id, value).status;
    if (!error) kernel->allowed_shared_bytes = value;
    return reducelab_note(error);
}

Error cudaFuncGetName(const char **name, const void *function) {
    Symbol *kernel = NULL;
    Error error = reducelab_find_kernel(function, &kernel);
    if (!error) *name = kernel->name;
    return error;
}

Error cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function, int threads,
                                                    size_t shared_bytes) {
    Symbol *kernel = NULL;
    Error error = reducelab_find_kernel(function, &kernel);
    if (error) return error;
    Reply reply = ASK(REQUEST_OCCUPANCY, kernel->id, threads, shared_bytes);
    *blocks = (int)reply.values[0];
    return reducelab_note(reply.status);
}

Error cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *function,
                                                             int threads, size_t shared_bytes) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

ALWAYS_SUCCEEDS(cudaFuncSetCacheConfig)
ALWAYS_SUCCEEDS(cudaFuncSetSharedMemConfig)
