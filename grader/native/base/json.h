// A streaming JSON writer. `key` is NULL for an array's element or the top value.
#pragma once

#include "base/standard.h"

typedef struct {
    FILE *out;
    bool needs_comma;
} Json;

void json_open(Json *json, const char *key, char bracket);
void json_close(Json *json, char bracket);
void json_int(Json *json, const char *key, int64_t value);
void json_uint(Json *json, const char *key, uint64_t value);
void json_dimensions(Json *json, const char *key, const uint32_t size[3]);
void json_bool(Json *json, const char *key, bool value);
// NaN and the infinities become null, since JSON has no way to write them.
void json_double(Json *json, const char *key, double value);
// NULL becomes null. Bytes that are not UTF-8 become U+FFFD.
void json_string(Json *json, const char *key, const char *text);
void json_bytes(Json *json, const char *key, const char *text, size_t length);
