// The checks, and what they share: the list of findings, and the sources of tainted values.
#pragma once

#include "sim/machine/events.h"

extern const Observer BOUNDS_CHECK, BARRIER_CHECK, PROGRESS_CHECK;  // their state is the Findings
extern const Observer UNWRITTEN_CHECK, WARP_MASK_CHECK, TAINT_REPORTER;  // theirs is the Taints

typedef struct {
    Site site;
    char note[200];
} NotedSite;

// docs/simulator-report.md explains the fields that reach the JSON.
typedef struct {
    uint64_t key, count;  // a hash of its FindingKey, and how often that has come up
    const char *kind, *pattern, *kernel, *case_label, *array, *why;
    bool is_warning;
    int breadth;  // from its FindingKey
    int64_t offset;
    char message[300];
    int site_count;
    NotedSite sites[2];
} Finding;

// Warnings stop sooner, so that they can never crowd out an error.
enum { MAX_FINDINGS = 64, MAX_WITH_WARNINGS = 32 };

typedef struct {
    uint32_t count;
    uint64_t left_out;  // times that a new one found the list full
    Finding items[MAX_FINDINGS];
} FindingList;

typedef struct {
    FindingList now, checkpoint;  // a replay starts again from the checkpoint
    const char *case_label;       // given to each new finding
} Findings;

// What makes two findings the same one.
typedef struct {
    const Kernel *kernel;
    const char *kind;
    bool is_warning;
    const Instruction *first, *second;  // either may be NULL
    int breadth;  // on the same lines, a race between blocks replaces one between warps
} FindingKey;

// A blank finding for the caller to word, or NULL if this one is already known.
Finding *finding_add(Findings *findings, FindingKey key);
// The same, for an error at one instruction.
Finding *finding_error(Findings *findings, const Kernel *kernel, const char *kind,
                       const Instruction *instruction);
void finding_say(Finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));
void finding_note(Finding *finding, const Kernel *kernel, const Instruction *instruction,
                  const char *format, ...) __attribute__((format(printf, 4, 5)));

void findings_checkpoint(Findings *findings);
void findings_roll_back(Findings *findings);
void findings_write(const Findings *findings, Json *json, const char *key);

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

// When two taints meet in one value, the later in this list is kept.
typedef enum {
    SEVERITY_FLAG = 1,  // a racing volatile read, which is fine if it only steers a wait
    SEVERITY_WARNING,
    SEVERITY_ERROR,
    SEVERITY_RACE,  // explains an unwritten read too: the writer had not got there yet
} Severity;

// Where a tainted value came from. nvcc and CUB load unwritten and racing values only to throw
// them away, so this becomes a finding only when the value is used.
typedef struct TaintSource {
    // Words the finding. The instruction is NULL when it is the host that uses the value.
    void (*report)(Findings *, const struct TaintSource *, Use, const Instruction *);
    Severity severity;
    const Kernel *kernel;
    ThreadAt own, other;       // who made the access and, in a race, who made the earlier one
    Place place;               // what they accessed
    int detail;                // for `report`
    uint32_t reported_in_run;  // each run reports it at most once
    bool is_forgiven;          // a flag that has steered a branch
} TaintSource;

typedef struct {
    Findings *findings;           // where uses are reported
    VECTOR(TaintSource) sources;  // a Taint's low bits are an index here
    Map by_instructions;  // once there are very many, one taint for each pair of instructions
    uint32_t run_serial;  // of the latest run
} Taints;

Taint taint_from(Taints *taints, TaintSource source);
// Adds the second site, where the value was used, if that is in the same module.
void note_use(Finding *finding, const Kernel *kernel, Use use, const Instruction *instruction);
void taints_free(Taints *taints);

// The state of READ_ONLY_LOAD_CHECK. Apart from `taints`, it lasts for one run.
typedef struct {
    Taints *taints;  // takes the loads that may be stale
    bool is_needed;  // the kernel has an ld.global.nc; if not, stores are not even marked
    Map pages;       // from a page of global memory to the list of what has been written there
    Arena arena;     // holds those lists
} ReadOnlyLoads;

extern const Observer READ_ONLY_LOAD_CHECK;
