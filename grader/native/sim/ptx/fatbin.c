// nvcc's fat binary: a header, then entries that each have a header and a payload.
#include "protocol.h"
#include "sim/ptx/module.h"

enum { ENTRY_PTX = 1 };

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
} EntryHeader;

static bool take_text(const char *payload, size_t size, const char **text, size_t *length) {
    *text = payload;
    *length = strnlen(payload, size);
    return true;
}

bool fatbin_find_ptx(const void *image, size_t size, const char **text, size_t *length) {
    const char *bytes = image;
    FatBinaryHeader header = {0};
    if (size >= sizeof header) memcpy(&header, bytes, sizeof header);
    if (header.magic != FAT_BINARY_MAGIC) return take_text(bytes, size, text, length);
    EntryHeader entry;
    for (size_t at = header.header_size; at + sizeof entry <= size; at += entry.size) {
        memcpy(&entry, bytes + at, sizeof entry);
        if (entry.header_size < sizeof entry || entry.header_size > size - at) return false;
        at += entry.header_size;
        if (entry.size > size - at) return false;
        if (entry.kind == ENTRY_PTX) return take_text(bytes + at, entry.size, text, length);
    }
    return false;
}
