// Splits a mnemonic at its dots, and matches it against a syntax.
//
// A syntax is the instruction's name and then groups of suffixes: "add [rn|rz] [ftz] f32|f64".
// A mnemonic has one suffix from each group, or none if the group is in brackets. Types keep their
// order. Other suffixes may stand anywhere, as ptxas allows and inline assembly relies on.
#pragma once

#include "sim/arithmetic/suffixes.h"

enum { MNEMONIC_MAX_SUFFIXES = 8 };

typedef struct {
    Suffix name, suffixes[MNEMONIC_MAX_SUFFIXES];
    unsigned suffix_count;
    unsigned type_positions;  // bit i: suffixes[i] is a type
    Type types[MNEMONIC_MAX_SUFFIXES];
    Modifiers modifiers;
} Mnemonic;

// False if there are more suffixes than any instruction has.
bool mnemonic_split(const char *text, Mnemonic *mnemonic);
bool mnemonic_matches(const Mnemonic *mnemonic, const char *syntax);
