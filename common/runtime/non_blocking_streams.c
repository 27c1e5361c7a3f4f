// The only calls that can make a non-blocking stream. They have a file of their own, so that
// whether it was linked tells if the program might ever make one.
#include "runtime/runtime.h"

const char reducelab_has_non_blocking_streams = 1;

Error cudaStreamCreateWithPriority(Stream *stream, unsigned flags, int priority) {
    return reducelab_create_stream(stream, flags, priority);
}

Error cudaStreamCreateWithFlags(Stream *stream, unsigned flags) {
    return reducelab_create_stream(stream, flags, 0);
}
