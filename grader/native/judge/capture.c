#include "judge/capture.h"

#include <string.h>

#include "base/containers.h"

void capture_add(Capture *capture, const char *text, size_t length) {
    capture->total += length;
    size_t room = capture->most_kept - capture->length;
    if (length > room) length = room;
    if (length == 0) return;
    // Pages that are never written cost nothing.
    if (!capture->text) capture->text = allocate_zeroed(capture->most_kept, 1);
    memcpy(capture->text + capture->length, text, length);
    capture->length += length;
    if (!capture->echo) return;
    fwrite(text, 1, length, capture->echo);
    fflush(capture->echo);
}
