#include "judge/capture.h"

#include "judge/heap.h"

void capture_add(Capture *capture, const char *text, size_t length) {
    capture->total += length;
    size_t room = capture->most_kept - capture->length;
    if (length > room) length = room;
    if (length == 0) return;
    if (capture->length + length > capture->capacity) {
        capture->capacity = 2 * (capture->length + length);
        capture->text = heap_checked(realloc(capture->text, capture->capacity));
    }
    memcpy(capture->text + capture->length, text, length);
    capture->length += length;
    if (!capture->echo) return;
    fwrite(text, 1, length, capture->echo);
    fflush(capture->echo);
}
