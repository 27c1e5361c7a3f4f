// Copies and memsets. Each has finished when it returns, so an Async form is the plain one.
#include "runtime/runtime.h"

static size_t next_chunk(size_t left) {
    return left < PROTOCOL_MAX_CHUNK ? left : PROTOCOL_MAX_CHUNK;
}

// Bytes pass through a buffer, so that a bad host pointer crashes here and not in mid-message.
Error reducelab_upload(uint64_t to, const void *from, size_t size) {
    char *buffer = malloc(next_chunk(size) + 1);
    Error error = buffer ? SUCCESS : ERROR_OUT_OF_MEMORY;
    for (size_t done = 0; !error && done < size; done += PROTOCOL_MAX_CHUNK) {
        size_t chunk = next_chunk(size - done);
        memcpy(buffer, (const char *)from + done, chunk);
        Question question = {
            REQUEST_UPLOAD, {to + done, size - done}, .payload = buffer, .payload_bytes = chunk};
        error = reducelab_ask(&question).status;
    }
    free(buffer);
    return error;
}

Error reducelab_download(void *to, uint64_t from, size_t size, bool quiet) {
    char *buffer = malloc(next_chunk(size) + 1);
    Error error = buffer ? SUCCESS : ERROR_OUT_OF_MEMORY;
    for (size_t done = 0; !error && done < size; done += PROTOCOL_MAX_CHUNK) {
        Reply reply = reducelab_ask(&(Question){REQUEST_DOWNLOAD,
                                                {from + done, size - done, quiet},
                                                .answer = buffer,
                                                .answer_room = next_chunk(size)});
        memcpy((char *)to + done, buffer, reply.payload_bytes);
        error = reply.status;
    }
    free(buffer);
    return error;
}

// Ordinary host memory that is claimed to be the device's goes to the judge, which refuses it.
static bool is_on_device(Place place, bool claimed) {
    return place == PLACE_DEVICE || (claimed && place == PLACE_HOST);
}

static Error copy(void *to, const void *from, size_t size, CopyKind kind) {
    Reply places = ASK(REQUEST_LOCATE, (uint64_t)to, (uint64_t)from);
    bool within = kind == COPY_DEVICE_TO_DEVICE;
    bool to_device = is_on_device(places.values[0], within || kind == COPY_HOST_TO_DEVICE);
    bool from_device = is_on_device(places.values[1], within || kind == COPY_DEVICE_TO_HOST);
    if (to_device && from_device)
        return ASK(REQUEST_COPY, (uint64_t)to, size, (uint64_t)from).status;
    if (to_device) return reducelab_upload((uint64_t)to, from, size);
    if (from_device) return reducelab_download(to, (uint64_t)from, size, false);
    Error error = cudaDeviceSynchronize();
    if (!error) memmove(to, from, size);
    return error;
}

Error cudaMemcpy(void *to, const void *from, size_t size, CopyKind kind) {
    if (kind > COPY_DEFAULT) return reducelab_note(ERROR_INVALID_DIRECTION);
    if (size == 0) return SUCCESS;
    if (!to || !from) return reducelab_note(ERROR_INVALID_VALUE);
    reducelab_push_managed();
    Error error = copy(to, from, size, kind);
    reducelab_pull_managed();
    return reducelab_note(error);
}

SAME_AS(cudaMemcpyAsync, cudaMemcpy)

Error cudaMemcpy2D(char *to, size_t to_pitch, const char *from, size_t from_pitch, size_t width,
                   size_t height, CopyKind kind) {
    if (width > to_pitch || width > from_pitch) return reducelab_note(ERROR_INVALID_PITCH);
    Error error = SUCCESS;
    for (size_t row = 0; !error && row < height; row++)
        error = cudaMemcpy(to + row * to_pitch, from + row * from_pitch, width, kind);
    return error;
}

SAME_AS(cudaMemcpy2DAsync, cudaMemcpy2D)

Error cudaMemset(void *to, int byte, size_t size) {
    if (size == 0) return SUCCESS;
    reducelab_push_managed();
    Error error = ASK(REQUEST_MEMSET, (uint64_t)to, size, (uint8_t)byte).status;
    reducelab_pull_managed();
    return reducelab_note(error);
}

SAME_AS(cudaMemsetAsync, cudaMemset)

Error cudaMemset2D(char *to, size_t pitch, int byte, size_t width, size_t height) {
    if (width > pitch) return reducelab_note(ERROR_INVALID_VALUE);
    Error error = SUCCESS;
    for (size_t row = 0; !error && row < height; row++)
        error = cudaMemset(to + row * pitch, byte, width);
    return error;
}

SAME_AS(cudaMemset2DAsync, cudaMemset2D)
