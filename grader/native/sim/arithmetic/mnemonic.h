// Splits a mnemonic at its dots, and matches it against a syntax.
//
// A syntax is the instruction's name and then groups of suffixes: "add [rn|rz] [ftz] f32|f64".
// A mnemonic has one suffix from each group, or none if the group is in brackets. Types keep their
// order. Other suffixes may stand anywhere, as ptxas allows and inline assembly relies on.
#pragma once

#include "base/containers.h"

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

// NULL if the suffix names no type.
const Type *suffix_type(Substring suffix);
// Adds the suffix's meaning, if it has one beyond choosing the form.
void suffix_apply(Substring suffix, Modifiers *modifiers);

enum { MNEMONIC_MAX_SUFFIXES = 8 };

typedef struct {
    Substring name, suffixes[MNEMONIC_MAX_SUFFIXES];
    unsigned suffix_count;
    unsigned type_positions;  // bit i: suffixes[i] is a type
    Type types[MNEMONIC_MAX_SUFFIXES];
    Modifiers modifiers;
} Mnemonic;

// False if there are more suffixes than any instruction has.
bool mnemonic_split(const char *text, Mnemonic *mnemonic);
bool mnemonic_matches(const Mnemonic *mnemonic, const char *syntax);
