// What `reduce` should leave in `out`, and whether it did.
#pragma once

#include "base/json.h"
#include "problem/input.h"

// A long double holds every element type exactly.
typedef struct {
    bool correct;
    size_t index;  // the first wrong element of `out`, or 0
    size_t wrong_count;
    long double expected, actual;
    double tolerance;
    uint64_t bits;  // of `actual`
} Verdict;

long double element_value(Element element, const void *out, size_t index);
// `out` holds problem_output_count elements.
Verdict answer_check(const Input *input, const void *out);
// Numbers are written as text, since JSON has no NaN and its readers round 64-bit integers.
void verdict_write(const Verdict *verdict, Element element, Json *json, const char *key);
