// What makes a request well formed, before anything acts on it.
#pragma once

#include <stdbool.h>

#include "protocol.h"

// Whether the kind exists, and may carry a payload of that size. Ask before reading the payload.
bool message_header_is_valid(const Request *request);
// Whether the payload is what the kind calls for: a name, a whole fat binary, and so on.
bool message_payload_is_valid(const Request *request, const void *payload);
