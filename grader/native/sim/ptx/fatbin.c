// nvcc's fat binary: a header, then entries that each have a header and a payload.
#include "protocol.h"
#include "sim/ptx/module.h"

enum { ENTRY_PTX = 1, ENTRY_CUBIN = 2 };

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
} EntryHeader;

static bool is_fat_binary(const void *image, size_t size, FatBinaryHeader *header) {
    if (size < sizeof *header) return false;
    memcpy(header, image, sizeof *header);
    return header->magic == FAT_BINARY_MAGIC;
}

static Substring find_entry(const char *image, size_t size, uint16_t kind) {
    FatBinaryHeader header;
    EntryHeader entry;
    if (!is_fat_binary(image, size, &header)) return (Substring){0};
    for (size_t at = header.header_size; at + sizeof entry <= size; at += entry.size) {
        memcpy(&entry, image + at, sizeof entry);
        if (entry.header_size < sizeof entry || entry.header_size > size - at) break;
        at += entry.header_size;
        if (entry.size > size - at) break;
        if (entry.kind == kind) return (Substring){image + at, entry.size};
    }
    return (Substring){0};
}

Substring fatbin_find_cubin(const void *image, size_t size) {
    return find_entry(image, size, ENTRY_CUBIN);
}

bool fatbin_find_ptx(const void *image, size_t size, const char **text, size_t *length) {
    Substring ptx = is_fat_binary(image, size, &(FatBinaryHeader){0})
                        ? find_entry(image, size, ENTRY_PTX)
                        : (Substring){image, size};
    *text = ptx.text;
    *length = ptx.text ? strnlen(ptx.text, ptx.length) : 0;
    return ptx.text != NULL;
}
