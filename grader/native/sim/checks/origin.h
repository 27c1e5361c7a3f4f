// How the judge adds what it knows of host code to one of the simulator's findings.
#pragma once

#include "base/json.h"

// Adds keys to an open object. `launch_tag` came from sim_tag_launch, and `address` may be 0.
typedef void OriginWriter(void *context, Json *json, const void *launch_tag, uint64_t address);
