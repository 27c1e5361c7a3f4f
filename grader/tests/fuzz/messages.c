// An input is one byte of options, then requests without their stacks, which would be nine tenths
// of each and steer nothing. A fair opening comes first, so that there are kernels to launch.
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "judge/workload.h"
#include "protocol.h"
#include "sim/sim.h"
#include "tests/fuzz/targets.h"

enum { WHOLE_PROGRAM = 1, DRY = 2, BUFFERED = 4, NO_OPENING = 8 };
// All of it must fit in the socket's buffer, since nothing reads until it is written.
enum { MOST_BYTES = 1 << 15, CALLS = 4 };

static const char PTX[] =
    ".version 8.0\n.target sm_80\n.address_size 64\n.global .u32 v;\n"
    ".entry k(.param .u64 p) { .reg .b64 %rd<2>; .reg .b32 %r<2>; ld.param.u64 %rd1, [p];"
    "ld.global.u32 %r1, [%rd1]; st.global.u32 [%rd1+4], %r1; ret; }";

static void put(FILE *stream, Request request, const void *payload, size_t size) {
    fwrite(&request, sizeof request, 1, stream);
    fwrite(payload, 1, size, stream);
}

static void put_opening(FILE *stream, bool whole_program) {
    struct {
        FatBinaryHeader header;
        uint16_t kind, version;
        uint32_t entry_header_size;
        uint64_t text_size;
        char text[sizeof PTX];
    } image = {{FAT_BINARY_MAGIC, 1, sizeof image.header, sizeof image - sizeof image.header},
               .kind = 1,
               .entry_header_size = 16,
               .text_size = sizeof PTX};
    memcpy(image.text, PTX, sizeof PTX);
    put(stream, (Request){REQUEST_LOAD_MODULE, .payload_bytes = sizeof image}, &image,
        sizeof image);
    put(stream, (Request){REQUEST_FIND_KERNEL, .payload_bytes = 1}, "k", 1);
    put(stream, (Request){REQUEST_ALLOCATE, .values = {256}}, "", 0);
    if (!whole_program) put(stream, (Request){.kind = REQUEST_NEXT_CALL}, "", 0);
}

static void put_requests(FILE *stream, const uint8_t *data, size_t size) {
    const size_t head = offsetof(Request, stack);
    while (size >= head) {
        Request request = {0};
        memcpy(&request, data, head);
        size_t payload = request.payload_bytes < size - head ? request.payload_bytes : size - head;
        put(stream, request, data + head, payload);
        data += head + payload;
        size -= head + payload;
    }
    fwrite(data, 1, size, stream);  // a request that is cut short
}

// The judge's end of a channel whose other end has said everything, and hung up.
static int open_channel(uint8_t options, const uint8_t *data, size_t size) {
    char *bytes = NULL;
    size_t length = 0;
    int ends[2];
    FILE *stream = open_memstream(&bytes, &length);
    if (!stream || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) abort();
    if (!(options & NO_OPENING)) put_opening(stream, options & WHOLE_PROGRAM);
    put_requests(stream, data, size);
    fclose(stream);
    if (write(ends[1], bytes, length < MOST_BYTES ? length : MOST_BYTES) < 0) abort();
    close(ends[1]);
    free(bytes);
    return ends[0];
}

static void record(void *json, const Operation *operation, DeviceStatus status) {
    operation_write(operation, status, json);
}

static void judge_calls(Session *session, CallMode mode) {
    Workload workload;
    Verdict verdict;
    workload_open(&workload, session, &(InputSpec){.n = 40});
    for (int call = 0; call < CALLS && workload_fill(&workload, call); call++) {
        session_call(session, &workload.call, mode);
        if (session_options(session)->dry) continue;
        if (mode == CALL_BUFFER && session_replay(session)) session_synchronize(session);
        if (workload_check(&workload, &verdict)) workload_check_input(&workload);
    }
    workload_close(&workload);
}

int fuzz_messages(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    uint8_t options = data[0];
    Json report = {.out = fopen("/dev/null", "w")};
    if (!report.out) abort();
    Session *session = session_create(&(SessionOptions){.whole_program = options & WHOLE_PROGRAM,
                                                        .dry = options & DRY,
                                                        .simulated = true,
                                                        .limits.operations = 50,
                                                        .after = record,
                                                        .context = &report});
    Device *sim = sim_create(&(SimOptions){.step_limit = 200,
                                           .memory_limit = 1 << 20,
                                           .print = session_print,
                                           .print_context = session});
    if (session_attach(session, sim, open_channel(options, data + 1, size - 1)))
        judge_calls(session, options & BUFFERED ? CALL_BUFFER : CALL_EXECUTE);
    session_write(session, &report);
    sim_write_findings(sim, &report, NULL);
    sim->destroy(sim);
    session_destroy(session);
    fclose(report.out);
    return 0;
}
