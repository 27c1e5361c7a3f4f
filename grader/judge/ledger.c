#include "judge/ledger.h"

#include "judge/heap.h"

void ledger_add(Ledger *ledger, const LedgerEntry *entry) {
    ledger->entries = heap_grow(ledger->entries, ledger->count, sizeof *entry);
    ledger->entries[ledger->count++] = *entry;
}

LedgerEntry *ledger_find(const Ledger *ledger, uint64_t address, uint64_t size) {
    for (size_t i = ledger->count; i-- > 0;) {
        LedgerEntry *entry = &ledger->entries[i];
        // No sum is formed, so no size can wrap around.
        uint64_t offset = address - entry->address;
        if (offset <= entry->size && size <= entry->size - offset) return entry;
    }
    return NULL;
}

LedgerEntry *ledger_starting_at(const Ledger *ledger, uint64_t address) {
    for (size_t i = ledger->count; i-- > 0;)
        if (ledger->entries[i].address == address) return &ledger->entries[i];
    return NULL;
}

void ledger_remove(Ledger *ledger, LedgerEntry *entry) {
    *entry = ledger->entries[--ledger->count];
}
