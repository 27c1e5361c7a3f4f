// Just enough of the C++ name mangling to recover the name that the programmer wrote.
#pragma once

#include <stddef.h>

// A part of a symbol, so no NUL ends it.
typedef struct {
    const char *text;
    size_t length;
} PlainName;

// The name without its namespaces, arguments or enclosing function.
PlainName plain_name(const char *symbol);
