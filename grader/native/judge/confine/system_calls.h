// Which system calls a submission may make.
#pragma once

#include <stdbool.h>

#include "judge/confine/confine.h"

// The filter must let through the one exec that starts the submission, and no later one. So it
// demands this random number in an argument that execveat ignores. Exec then wipes it from memory.
typedef uint64_t ExecKey;

bool system_calls_restrict(ConfineMode mode, ExecKey key);
