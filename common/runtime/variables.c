// Reaching a __device__ or __constant__ variable from the host.
#include "runtime/registry.h"

static Error find_range(const void *shadow, size_t offset, size_t size, void **address) {
    Symbol *variable = NULL;
    Error error = reducelab_find_variable(shadow, &variable);
    if (error) return error;
    if (offset > variable->size || size > variable->size - offset)
        return reducelab_misuse(MISUSE_PAST_SYMBOL, ERROR_INVALID_VALUE);
    *address = (void *)(variable->id + offset);
    return SUCCESS;
}

Error cudaGetSymbolAddress(void **address, const void *shadow) {
    return find_range(shadow, 0, 0, address);
}

Error cudaGetSymbolSize(size_t *size, const void *shadow) {
    Symbol *variable = NULL;
    Error error = reducelab_find_variable(shadow, &variable);
    if (!error) *size = variable->size;
    return error;
}

static Error copy_to(const void *shadow, const void *from, size_t size, size_t offset,
                     CopyKind kind, Stream stream, unsigned flags) {
    if (kind == COPY_HOST_TO_HOST || kind == COPY_DEVICE_TO_HOST)
        return reducelab_misuse(MISUSE_DIRECTION, ERROR_INVALID_DIRECTION);
    void *to = NULL;
    Error error = find_range(shadow, offset, size, &to);
    return error ? error : reducelab_copy(to, from, size, kind, stream, flags);
}

static Error copy_from(void *to, const void *shadow, size_t size, size_t offset, CopyKind kind,
                       Stream stream, unsigned flags) {
    if (kind == COPY_HOST_TO_HOST || kind == COPY_HOST_TO_DEVICE)
        return reducelab_misuse(MISUSE_DIRECTION, ERROR_INVALID_DIRECTION);
    void *from = NULL;
    Error error = find_range(shadow, offset, size, &from);
    return error ? error : reducelab_copy(to, from, size, kind, stream, flags);
}

Error cudaMemcpyToSymbol(const void *shadow, const void *from, size_t size, size_t offset,
                         CopyKind kind) {
    return copy_to(shadow, from, size, offset, kind, NULL, 0);
}

Error cudaMemcpyToSymbolAsync(const void *shadow, const void *from, size_t size, size_t offset,
                              CopyKind kind, Stream stream) {
    return copy_to(shadow, from, size, offset, kind, stream, CALL_IS_ASYNC);
}

Error cudaMemcpyFromSymbol(void *to, const void *shadow, size_t size, size_t offset,
                           CopyKind kind) {
    return copy_from(to, shadow, size, offset, kind, NULL, 0);
}

Error cudaMemcpyFromSymbolAsync(void *to, const void *shadow, size_t size, size_t offset,
                                CopyKind kind, Stream stream) {
    return copy_from(to, shadow, size, offset, kind, stream, CALL_IS_ASYNC);
}
