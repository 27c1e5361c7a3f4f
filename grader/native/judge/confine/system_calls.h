// Which system calls a submission may make.
#ifndef JUDGE_CONFINE_SYSTEM_CALLS_H
#define JUDGE_CONFINE_SYSTEM_CALLS_H

#include <stdbool.h>

#include "judge/confine/confine.h"

// The filter must let through the one exec that starts the submission, and no later one. So it
// demands this random number in an argument that execveat ignores. Exec then wipes it from memory.
typedef uint64_t ExecKey;

bool system_calls_restrict(ConfineMode mode, ExecKey key);

#endif
