// The messages between the stand-in runtime and the judge. Each request gets one reply, and
// either may be followed by a payload. Both ends run on one machine, so structs travel as they are.
#pragma once

#include <stdint.h>

enum {
    PROTOCOL_CHANNEL_FD = 3,
    PROTOCOL_SHARED_FD = 4,  // backs managed and pinned memory
    PROTOCOL_VALUES = 4,
    PROTOCOL_STACK_DEPTH = 40,
    PROTOCOL_MAX_PARAMETERS = 256,
    PROTOCOL_MAX_PARAMETER_BYTES = 4096,
    PROTOCOL_MAX_NAME = 1 << 14,
    PROTOCOL_MAX_CHUNK = 1 << 18,  // longer copies travel in pieces
    PROTOCOL_MAX_IMAGE = 1 << 26,
};

// Byte k of the shared file is at this address plus k, in the submission and on the device.
#define PROTOCOL_SHARED_BASE 0x200000000000ULL

// Each comment gives: values [payload] -> the reply's values [payload].
typedef enum {
    REQUEST_NEXT_CALL,      // -> [ReducelabCall]; it also says that the last call has returned
    REQUEST_LOAD_MODULE,    // [fat binary] -> module
    REQUEST_FIND_KERNEL,    // module [name] -> kernel [KernelLayout]
    REQUEST_FIND_VARIABLE,  // module [name] -> address, size
    REQUEST_LAUNCH,         // kernel [LaunchShape, parameters]
    REQUEST_ALLOW_SHARED,   // kernel, bytes
    REQUEST_OCCUPANCY,      // kernel, threads, shared bytes -> blocks
    REQUEST_ALLOCATE,       // size -> address
    REQUEST_SHARE,          // size, Place -> address
    REQUEST_FREE,           // address -> size
    REQUEST_LOCATE,         // address, address -> Place, Place
    REQUEST_MEMSET,         // to, size, byte
    REQUEST_COPY,           // to, size, from
    REQUEST_UPLOAD,         // to, bytes left in the whole copy [the next of them]
    REQUEST_DOWNLOAD,       // from, bytes left in the whole copy, quiet -> [the next of them]
    REQUEST_SYNCHRONIZE,    //
    REQUEST_ATTRIBUTE,      // cudaDeviceAttr -> value
    REQUEST_MEMORY_INFO,    // -> free bytes, total bytes
    REQUEST_DEVICE_NAME,    // -> [name]
    REQUEST_UNSUPPORTED,    // [what]; no reply
    REQUEST_SIGNALLED,      // signal, faulting address, system call, errno; no reply
    REQUEST_RECORD_EVENT,   // -> the time model's clock, in nanoseconds
    REQUEST_KIND_COUNT,
} RequestKind;

// What an address points to. The numbers are cudaMemoryType's.
typedef enum { PLACE_HOST, PLACE_PINNED, PLACE_DEVICE, PLACE_MANAGED } Place;

typedef struct {
    uint64_t frames[PROTOCOL_STACK_DEPTH];  // innermost first; unused ones are 0
} HostStack;

typedef struct {
    uint32_t kind, payload_bytes;
    uint64_t values[PROTOCOL_VALUES];
    HostStack stack;  // so that a finding can name a host line
} Request;

typedef struct {
    uint32_t status, payload_bytes;  // `status` is a cudaError_t
    uint64_t values[PROTOCOL_VALUES];
} Reply;

typedef struct {
    uint32_t grid[3], block[3];
    uint64_t shared_bytes, cooperative;
} LaunchShape;

typedef struct {
    uint32_t parameter_count, parameter_bytes;
    uint32_t offsets[PROTOCOL_MAX_PARAMETERS], sizes[PROTOCOL_MAX_PARAMETERS];
    uint32_t static_shared_bytes, local_bytes, registers, max_threads_per_block, ptx_version;
} KernelLayout;

// A fat binary starts with this, and `size` more bytes follow it.
typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} FatBinaryHeader;

#define FAT_BINARY_MAGIC 0xBA55ED50U
