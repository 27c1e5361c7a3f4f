// Turns a word from the command line into an enum's value.
#pragma once

#include "base/standard.h"

// The position of `name` among `names`, which are separated by spaces; or -1.
static inline int name_index(const char *names, const char *name) {
    for (int index = 0; *names; index++) {
        size_t length = strcspn(names, " ");
        if (length == strlen(name) && memcmp(names, name, length) == 0) return index;
        names += length + (names[length] == ' ');
    }
    return -1;
}

// Sets an enum to that position, and gives whether there is one.
#define PARSE_CHOICE(names, name, place) ((int)((place) = name_index(names, name)) >= 0)
