// What a submission prints on one stream: all of it counted, and the start of it kept.
#pragma once

#include <stdint.h>
#include <stdio.h>

typedef struct {
    char *text;
    size_t length, most_kept;
    uint64_t total;
    FILE *echo;  // also gets what is kept, unless it is NULL
} Capture;

void capture_add(Capture *capture, const char *text, size_t length);
