#include "judge/workload.h"

#include "base/containers.h"
#include "base/random.h"
#include "sim/sim.h"

typedef struct {
    const char *name;
    uint64_t *address;
    size_t size;
    bool read_only;
} Buffer;

enum { MAX_BUFFERS = 4 };

static size_t list_buffers(Workload *workload, Buffer *buffers) {
    const Problem *problem = &workload->spec.problem;
    ReducelabCall *call = &workload->call;
    BufferSizes bytes = workload->bytes;
    bool is_dot = problem->reduction == REDUCE_DOT;
    buffers[0] = (Buffer){is_dot ? "a" : "in", &call->in, bytes.in, true};
    buffers[1] = (Buffer){"out", &call->out, bytes.out, false};
    buffers[2] = (Buffer){"scratch", &call->scratch, bytes.scratch, false};
    buffers[3] = (Buffer){is_dot ? "b" : "weights", &call->second, bytes.second, true};
    return is_dot || problem->shape == SHAPE_WEIGHTED ? MAX_BUFFERS : MAX_BUFFERS - 1;
}

static bool is_live(const Workload *workload) {
    return session_state(workload->session) == SESSION_LIVE;
}

bool workload_open(Workload *workload, Session *session, const InputSpec *spec) {
    *workload = (Workload){.session = session,
                           .spec = *spec,
                           .input = allocate_zeroed(1, sizeof(Input)),
                           .call = {.n = spec->n, .count = spec->weights},
                           .bytes = problem_buffer_sizes(spec)};
    Buffer buffers[MAX_BUFFERS];
    size_t count = list_buffers(workload, buffers);
    for (const Buffer *each = buffers; each < buffers + count && is_live(workload); each++) {
        *each->address = session_lend(session, each->name, each->size, each->read_only);
        if (session_options(session)->simulated)
            sim_set_element_size(session_device(session), *each->address,
                                 element_size(spec->problem.element));
    }
    return is_live(workload);
}

bool workload_share(Workload *guest, Session *session, const Workload *owner) {
    *guest = *owner;
    guest->session = session;
    guest->borrowed = true;
    Buffer buffers[MAX_BUFFERS];
    size_t count = list_buffers(guest, buffers);
    for (const Buffer *each = buffers; each < buffers + count; each++)
        session_lend_at(session, each->name, *each->address, each->size, each->read_only);
    return is_live(guest);
}

// On a GPU it is one byte repeated, chosen to make a large number of either sign in every type.
static DeviceStatus scribble(const Workload *workload, uint64_t address, size_t size) {
    Device *device = session_device(workload->session);
    if (size == 0) return DEVICE_OK;
    if (session_options(workload->session)->simulated) {
        sim_forget(device, address, size);
        return DEVICE_OK;
    }
    uint64_t bits = random_mix(workload->spec.seed + workload->spec.round);
    return device->fill(device, address, 0x50 | (bits & 0x8F), size);
}

bool workload_fill(Workload *workload, uint64_t round) {
    const SessionOptions *options = session_options(workload->session);
    if (!is_live(workload) || options->dry) return is_live(workload);
    Device *device = session_device(workload->session);
    const ReducelabCall *call = &workload->call;
    workload->spec.round = round;
    input_generate(workload->input, &workload->spec);
    DeviceStatus status = input_upload(workload->input, device, call->in, call->second,
                                       options->simulated ? sim_repeat : NULL);
    if (!status) status = scribble(workload, call->out, workload->bytes.out);
    if (!status) status = scribble(workload, call->scratch, workload->bytes.scratch);
    bool is_dot = workload->spec.problem.reduction == REDUCE_DOT;
    if (options->simulated)
        sim_watch_input(device, call->in, workload->bytes.in, is_dot ? call->second : 0);
    return session_require(workload->session, status);
}

bool workload_check(Workload *workload, Verdict *verdict) {
    if (!is_live(workload)) return false;
    Device *device = session_device(workload->session);
    size_t size = workload->bytes.out;
    void *out = allocate_zeroed(1, size);
    DeviceStatus status = size ? device->read(device, out, workload->call.out, size) : DEVICE_OK;
    if (!status) *verdict = answer_check(workload->input, out);
    free(out);
    return session_require(workload->session, status);
}

bool workload_check_input(Workload *workload) {
    if (!is_live(workload)) return false;
    Session *session = workload->session;
    // The simulator sees a store to the input as it is made, and gigabytes are slow to read back.
    if (session_options(session)->simulated && workload->spec.n > INPUT_TILE * 8ULL) return true;
    bool unchanged = true;
    DeviceStatus status = input_compare(workload->input, session_device(session), workload->call.in,
                                        workload->call.second, &unchanged);
    if (session_require(session, status) && !unchanged)
        session_stop(session, SESSION_FORBIDDEN, "a kernel changed the input, which is read-only");
    return is_live(workload);
}

void workload_close(Workload *workload) {
    Buffer buffers[MAX_BUFFERS];
    size_t count = list_buffers(workload, buffers);
    for (const Buffer *each = buffers; each < buffers + count; each++)
        if (*each->address) session_take_back(workload->session, *each->address);
    if (!workload->borrowed) free(workload->input);
    workload->input = NULL;
}
