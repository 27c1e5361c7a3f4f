// Streams and events. All work runs in the order it was issued, which every stream allows.
#include "runtime/runtime.h"

enum { EVENT_DISABLE_TIMING = 2 };

typedef struct {
    unsigned flags;
    int priority;
} StreamSettings;

typedef struct {
    unsigned flags;
    bool recorded;
    uint64_t nanoseconds;  // on the time model's clock
} Event;

// The null, legacy and per-thread streams are the handles 0, 1 and 2.
static bool is_built_in(const StreamSettings *stream) {
    return (uintptr_t)stream <= 2;
}

Error cudaDeviceSynchronize(void) {
    return reducelab_note(ASK(REQUEST_SYNCHRONIZE, 0).status);
}

// Waiting for any part of the work is waiting for all of it.
SAME_AS(cudaThreadSynchronize, cudaDeviceSynchronize)
SAME_AS(cudaThreadExit, cudaDeviceSynchronize)
SAME_AS(cudaDeviceReset, cudaDeviceSynchronize)
SAME_AS(cudaStreamSynchronize, cudaDeviceSynchronize)
SAME_AS(cudaStreamQuery, cudaDeviceSynchronize)
SAME_AS(cudaEventSynchronize, cudaDeviceSynchronize)
SAME_AS(cudaEventQuery, cudaDeviceSynchronize)
ALWAYS_SUCCEEDS(cudaStreamWaitEvent)

Error cudaStreamCreateWithPriority(StreamSettings **stream, unsigned flags, int priority) {
    *stream = malloc(sizeof **stream);
    if (!*stream) return reducelab_note(ERROR_OUT_OF_MEMORY);
    **stream = (StreamSettings){flags, priority};
    return SUCCESS;
}

Error cudaStreamCreateWithFlags(StreamSettings **stream, unsigned flags) {
    return cudaStreamCreateWithPriority(stream, flags, 0);
}

Error cudaStreamCreate(StreamSettings **stream) {
    return cudaStreamCreateWithFlags(stream, 0);
}

Error cudaStreamDestroy(StreamSettings *stream) {
    if (is_built_in(stream)) return reducelab_note(ERROR_INVALID_HANDLE);
    free(stream);
    return SUCCESS;
}

Error cudaStreamGetFlags(const StreamSettings *stream, unsigned *flags) {
    *flags = is_built_in(stream) ? 0 : stream->flags;
    return SUCCESS;
}

Error cudaStreamGetPriority(const StreamSettings *stream, int *priority) {
    *priority = is_built_in(stream) ? 0 : stream->priority;
    return SUCCESS;
}

Error cudaStreamIsCapturing(Stream stream, int *status) {
    (void)stream;
    *status = 0;
    return SUCCESS;
}

Error cudaLaunchHostFunc(Stream stream, void (*function)(void *), void *data) {
    (void)stream;
    Error error = cudaDeviceSynchronize();
    if (!error) function(data);
    return error;
}

Error cudaStreamAddCallback(Stream stream, void (*callback)(Stream, Error, void *), void *data) {
    callback(stream, cudaDeviceSynchronize(), data);
    return SUCCESS;
}

Error cudaEventCreateWithFlags(Event **event, unsigned flags) {
    *event = malloc(sizeof **event);
    if (!*event) return reducelab_note(ERROR_OUT_OF_MEMORY);
    **event = (Event){.flags = flags};
    return SUCCESS;
}

Error cudaEventCreate(Event **event) {
    return cudaEventCreateWithFlags(event, 0);
}

Error cudaEventDestroy(Event *event) {
    if (!event) return reducelab_note(ERROR_INVALID_HANDLE);
    free(event);
    return SUCCESS;
}

Error cudaEventRecord(Event *event) {
    if (!event) return reducelab_note(ERROR_INVALID_HANDLE);
    event->recorded = true;
    event->nanoseconds = ASK(REQUEST_RECORD_EVENT, 0).values[0];
    return SUCCESS;
}

SAME_AS(cudaEventRecordWithFlags, cudaEventRecord)

static bool is_timed(const Event *event) {
    return event && event->recorded && !(event->flags & EVENT_DISABLE_TIMING);
}

Error cudaEventElapsedTime(float *milliseconds, const Event *start, const Event *end) {
    if (!is_timed(start) || !is_timed(end)) return reducelab_note(ERROR_INVALID_HANDLE);
    *milliseconds = (float)(int64_t)(end->nanoseconds - start->nanoseconds) / 1e6F;
    return SUCCESS;
}

SAME_AS(cudaEventElapsedTime_v2, cudaEventElapsedTime)
