// The submission's process, and the descriptors that lead to it.
#pragma once

#include <stdbool.h>

#include "judge/confine/confine.h"

enum { CHILD_STDOUT, CHILD_STDERR, CHILD_STREAMS };

typedef struct {
    pid_t pid;                            // 0 when there is no process
    int channel, streams[CHILD_STREAMS];  // none of them blocks; -1 once closed
    int status;                           // from waitpid
} Child;

// `shared` is the file behind managed memory, or -1. On failure, `why` says what went wrong.
bool child_spawn(Child *child, char *const *command, Confinement confinement, int shared, char *why,
                 size_t why_size);
double child_processor_seconds(const Child *child);
// Whether the process has ended, in which case `status` is set.
bool child_has_ended(Child *child);
void child_kill(Child *child);
void child_close(Child *child);
