// The buffers that the judge lends to `reduce`.
#include "judge/session_state.h"

uint64_t session_lend(Session *session, const char *name, size_t size, bool read_only) {
    LedgerEntry entry = {
        .size = size, .holder = HOLDER_JUDGE, .read_only = read_only, .name = name};
    if (memory_reserve(session, &entry) == DEVICE_OK) return entry.address;
    bool hoards = false;
    for (size_t i = 0; i < session->ledger.count; i++)
        hoards |= session->ledger.items[i].holder == HOLDER_SUBMISSION;
    session_stop(session, hoards ? SESSION_CRASHED : SESSION_UNSUPPORTED,
                 "the %zu bytes of %s went past the device memory limit%s", size, name,
                 hoards ? ", with memory that reduce never freed" : "");
    return 0;
}

void session_lend_at(Session *session, const char *name, uint64_t address, size_t size,
                     bool read_only) {
    *PUSH(session->ledger) =
        (LedgerEntry){address, size, HOLDER_OTHER_SESSION, PLACE_DEVICE, read_only, .name = name};
}

void session_take_back(Session *session, uint64_t address) {
    LedgerEntry *entry = ledger_starting_at(&session->ledger, address);
    if (!entry) return;
    // Freeing waits for the device, which a kernel that never ends would make for ever.
    bool can_free = !session->options.dry && session->state != SESSION_DEVICE_HANG;
    if (entry->holder == HOLDER_JUDGE && can_free)
        session->device->release(session->device, address);
    ledger_remove(&session->ledger, entry);
}
