// Just enough of the C++ name mangling to recover the name that the programmer wrote.
#pragma once

#include "base/containers.h"

// The name without its namespaces, arguments or enclosing function.
Substring plain_name(const char *symbol);
