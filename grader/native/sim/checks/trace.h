// One block's events in the latest launch, for technique rules and pictures.
#pragma once

#include "sim/checks/checks.h"

// Writes the "trace" key, if there is a trace.
void trace_write(const Sim *sim, Json *json);
void trace_free(Sim *sim);
