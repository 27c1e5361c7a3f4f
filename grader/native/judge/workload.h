// A case's buffers on the device: filled before each call to `reduce`, and checked after it.
#pragma once

#include "judge/session.h"
#include "problem/answer.h"

typedef struct {
    Session *session;
    InputSpec spec;
    Input *input;
    ReducelabCall call;  // for session_call
    BufferSizes bytes;
    bool borrowed;  // the buffers are another workload's
} Workload;

// Each of these returns false once the session has ended; session_write then says why.
// Allocates every buffer at its exact size. Call workload_close whatever it returns.
bool workload_open(Workload *workload, Session *session, const InputSpec *spec);
// Lends the owner's buffers to another session on the same device. The owner fills and checks.
bool workload_share(Workload *guest, Session *session, const Workload *owner);
// Uploads this round's input, and puts garbage in `out` and `scratch`. However long the input
// is, only a short tile crosses the bus.
bool workload_fill(Workload *workload, uint64_t round);
// Reads `out` back and compares it with the answer.
bool workload_check(Workload *workload, Verdict *verdict);
// Reads the whole input back. A change is `forbidden`.
bool workload_check_input(Workload *workload);
void workload_close(Workload *workload);
