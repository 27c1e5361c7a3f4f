// The judge's own findings: what it holds against a submission's host code.
#pragma once

#include "base/json.h"
#include "protocol.h"

enum { BLAME_MAX_FINDINGS = 32, BLAME_MAX_MESSAGE = 256, BLAME_MAX_LABEL = 64 };

typedef struct {
    const char *kind, *why;
    const char *symbol;   // the kernel concerned, or NULL
    const char *pattern;  // or NULL
    bool is_warning;
    bool from_device;  // the simulator, where there is one, explains it better
    char message[BLAME_MAX_MESSAGE];
    HostStack stack;
    char label[BLAME_MAX_LABEL];
    uint64_t count;
} Blame;

typedef struct {
    Blame findings[BLAME_MAX_FINDINGS];
    size_t count;
    bool has_left_out;
    char label[BLAME_MAX_LABEL];  // the current case
} BlameList;

// Counts a repeat instead of adding it. Warnings may take only half the list. When it is full the
// newest error replaces the last, so the finding that ends a session is always there.
void blame_add(BlameList *list, const Blame *blame);
void blame_write(const BlameList *list, Json *json, const char *key);
