// Requests that move bytes. A range must lie inside one allocation, as on hardware.
#include "base/random.h"
#include "judge/session_state.h"

static DeviceStatus check_target(Session *session, Operation *operation, uint64_t size) {
    const LedgerEntry *entry = ledger_find(&session->ledger, operation->to, size);
    if (!entry || size == 0) return DEVICE_INVALID_VALUE;
    operation->to_name = entry->name;
    if (!entry->read_only) return DEVICE_OK;
    ending_blame(session, SESSION_FORBIDDEN, &operation->stack, "Work in scratch instead.",
                 "reduce writes to %s, which is read-only", entry->name);
    return DEVICE_INVALID_VALUE;
}

static Operation describe(OperationKind kind, const Request *request) {
    return (Operation){kind, request->values[0], .size = request->values[1],
                       .stack = request->stack};
}

DeviceStatus serve_memset(Session *session, Exchange *exchange) {
    Operation fill = describe(OPERATION_MEMSET, &exchange->request);
    fill.byte = (uint8_t)exchange->request.values[2];
    return submit_operation(session, &fill, check_target(session, &fill, fill.size));
}

DeviceStatus serve_copy(Session *session, Exchange *exchange) {
    Operation copy = describe(OPERATION_COPY, &exchange->request);
    copy.from = exchange->request.values[2];
    const LedgerEntry *source = ledger_find(&session->ledger, copy.from, copy.size);
    if (!source) return submit_operation(session, &copy, DEVICE_INVALID_VALUE);
    copy.from_name = source->name;
    copy.reads_input = source->read_only;
    return submit_operation(session, &copy, check_target(session, &copy, copy.size));
}

// The whole copy is checked with each piece, so that one which overruns changes nothing.
DeviceStatus serve_upload(Session *session, Exchange *exchange) {
    Operation upload = describe(OPERATION_UPLOAD, &exchange->request);
    DeviceStatus refusal = check_target(session, &upload, upload.size);
    upload.data = exchange->payload;
    upload.size = exchange->request.payload_bytes;
    return submit_operation(session, &upload, refusal);
}

uint64_t session_copied_back(const Session *session) {
    return session->bytes_copied_back;
}

// A lab's host code gets garbage. So a copy that was left in for debugging does no harm, and one
// that finishes the sum on the host gives a wrong answer.
static DeviceStatus answer_with_garbage(Session *session, Exchange *exchange, size_t size) {
    Blame blame = {"runtime-error",
                   "In a lab such a copy returns garbage, as the whole reduction must happen on "
                   "the device. It costs no marks while the answer does not depend on it.",
                   .pattern = "copy-back",
                   .is_warning = true,
                   .message = "reduce copies device memory back to the host",
                   .stack = exchange->request.stack};
    blame_add(&session->blame, &blame);
    uint64_t random = session->bytes_copied_back += size;
    uint8_t *bytes = exchange->answer;
    for (size_t i = 0; i < size; i++) bytes[i] = (uint8_t)random_next(&random);
    exchange->reply.payload_bytes = size;
    return DEVICE_OK;
}

DeviceStatus serve_download(Session *session, Exchange *exchange) {
    const Request *request = &exchange->request;
    uint64_t from = request->values[0], left = request->values[1];
    if (!request->values[2]) wire_release_device_output(session);
    if (session->fault) return session->fault;
    if (left == 0 || !ledger_find(&session->ledger, from, left)) return DEVICE_INVALID_VALUE;
    size_t size = left < PROTOCOL_MAX_CHUNK ? left : PROTOCOL_MAX_CHUNK;
    exchange->answer = allocate_zeroed(1, size);
    if (!session->options.whole_program) return answer_with_garbage(session, exchange, size);
    DeviceStatus status = session->device->read(session->device, exchange->answer, from, size);
    exchange->reply.payload_bytes = status ? 0 : size;
    if (session->options.model) model_transfer(session->options.model, TRANSFER_WITH_HOST, 0, size);
    return status;
}
