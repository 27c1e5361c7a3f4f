// What the carry chains and the fast loops share with plain integer arithmetic.
#pragma once

#include "sim/arithmetic/form.h"

// PTX leaves division by zero open. The GPU sets every bit, of quotient and remainder alike.
#define DIVIDED_BY_ZERO UINT64_MAX

// The low half, high half or whole of a * b, as the mnemonic asks.
Semantics integer_multiply;
