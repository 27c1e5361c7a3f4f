// The list of findings. Each appears once, with a count.
#pragma once

#include "sim/checks/checks.h"

typedef struct {
    Site site;
    char note[200];
} NotedSite;

typedef struct {
    uint64_t key, count;
    const char *kind, *pattern, *kernel, *case_label, *array;
    const char *why;
    bool is_warning;
    int breadth;
    int64_t offset;
    char message[300];
    int site_count;
    NotedSite sites[2];
} Finding;

// What makes two findings the same one.
typedef struct {
    const Kernel *kernel;
    const char *kind;
    bool is_warning;
    const Instruction *first, *second;  // either may be NULL
    int breadth;  // of two findings on the same lines, the broader is the one to tell
} FindingKey;

// A blank finding for the caller to word, or NULL if this one is already known.
Finding *finding_add(Sim *sim, FindingKey key);
void finding_say(Finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));
void finding_note(Finding *finding, const Kernel *kernel, const Instruction *instruction,
                  const char *format, ...) __attribute__((format(printf, 4, 5)));

// An element of an array, as the user would write it.
typedef struct {
    const char *array;  // NULL if it has no name
    int64_t offset;
    uint32_t element_size;
} Place;

typedef struct {
    char text[160];
} Phrase;

Place place_in(const Array *array, uint64_t offset, const Instruction *instruction);
Place place_of(const Access *access, uint64_t at);
Phrase place_phrase(Place place);
void finding_set_place(Finding *finding, Place place);
const char *access_verb(const Instruction *instruction);

void findings_create(Sim *sim);
void findings_free(Sim *sim);
