// Questions about a kernel: its attributes and its occupancy.
#include "runtime/registry.h"

enum { FUNCTION_MAX_DYNAMIC_SHARED = 8, FUNCTION_CARVEOUT = 9, DEFAULT_CARVEOUT = -1 };

// The part of cudaFuncAttributes that CUDA 12 and 13 share.
typedef struct {
    size_t shared_bytes, constant_bytes, local_bytes;
    int max_threads_per_block, registers, ptx_version, binary_version;
    int cache_mode, max_dynamic_shared_bytes, carveout, cluster_settings[6];
} FunctionAttributes;

Error cudaFuncGetAttributes(FunctionAttributes *attributes, const void *function) {
    Symbol *kernel = NULL;
    Error error = reducelab_find_kernel(function, &kernel);
    if (error) return error;
    const KernelLayout *layout = kernel->layout;
    int spare = reducelab_attribute(ATTRIBUTE_SHARED_PER_BLOCK) - layout->static_shared_bytes;
    int version = 10 * reducelab_attribute(ATTRIBUTE_MAJOR) + reducelab_attribute(ATTRIBUTE_MINOR);
    *attributes = (FunctionAttributes){
        .shared_bytes = layout->static_shared_bytes,
        .local_bytes = layout->local_bytes,
        .max_threads_per_block = layout->max_threads_per_block,
        .registers = layout->registers,
        .ptx_version = layout->ptx_version ? (int)layout->ptx_version : version,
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

SAME_AS(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
        cudaOccupancyMaxActiveBlocksPerMultiprocessor)

ALWAYS_SUCCEEDS(cudaFuncSetCacheConfig)
ALWAYS_SUCCEEDS(cudaFuncSetSharedMemConfig)
