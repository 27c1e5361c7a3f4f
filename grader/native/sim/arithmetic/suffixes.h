// What the dotted words after an instruction's name mean.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NUMBER_UNSIGNED, NUMBER_SIGNED, NUMBER_FLOAT };

typedef struct {
    uint8_t kind;
    uint8_t bits;           // of one element; 1 for a predicate
    uint8_t fraction_bits;  // of a float
    bool is_pair;           // two 16-bit elements in one register
} Type;

typedef enum { TO_NEAREST_EVEN, TOWARD_ZERO, DOWNWARD, UPWARD } Rounding;

// Any two numbers stand in exactly one of these relations. A comparison is a set of them.
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };

// Every float is in exactly one of these classes. What `testp` asks for is a set of them.
enum { IS_NORMAL = 1, IS_SUBNORMAL = 2, IS_INFINITE = 4, IS_NAN = 8 };

enum {
    WITH_FTZ = 1 << 0,
    WITH_SAT = 1 << 1,
    WITH_SATFINITE = 1 << 2,
    WITH_RELU = 1 << 3,
    WITH_NAN = 1 << 4,
    WITH_CC = 1 << 5,
    WITH_HI = 1 << 6,
    WITH_CLAMP = 1 << 7,
    WITH_SHIFTAMT = 1 << 8,
    WITH_AND = 1 << 9,
    WITH_OR = 1 << 10,
    WITH_XOR = 1 << 11,
};

typedef struct {
    uint16_t flags;
    uint8_t rounding;
    uint8_t accepts;  // relations or classes
} Modifiers;

// Part of a longer string.
typedef struct {
    const char *text;
    size_t length;
} Suffix;

// NULL if the suffix names no type.
const Type *suffix_type(Suffix suffix);
// Adds the suffix's meaning, if it has one beyond choosing the form.
void suffix_apply(Suffix suffix, Modifiers *modifiers);
