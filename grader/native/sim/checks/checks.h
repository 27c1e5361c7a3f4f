// What the rest of the simulator needs from the checks, apart from their observers.
#pragma once

#include "sim/machine/events.h"

void checks_create(Sim *sim);
void checks_free(Sim *sim);

// launches.c: what hardware would answer to this launch.
DeviceStatus check_launch(Sim *sim, const Kernel *kernel, const Launch *launch);

// findings.c
void findings_checkpoint(Sim *sim);
void findings_roll_back(Sim *sim);
void write_site(Json *json, Site site);

// overtaken.c
struct Overtaken *overtaken_create(void);
// False if no read was overtaken, and so there is nothing to learn from a second run.
bool overtaken_begin_replay(struct Overtaken *overtaken);
void overtaken_free(struct Overtaken *overtaken);
