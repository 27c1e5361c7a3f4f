#include "base/json.h"

#include <math.h>

static void begin_value(Json *json, const char *key) {
    if (json->needs_comma) fputc(',', json->out);
    if (key) fprintf(json->out, "\"%s\":", key);
    json->needs_comma = true;
}

void json_open(Json *json, const char *key, char bracket) {
    begin_value(json, key);
    fputc(bracket, json->out);
    json->needs_comma = false;
}

void json_close(Json *json, char bracket) {
    fputc(bracket, json->out);
    json->needs_comma = true;
}

void json_int(Json *json, const char *key, int64_t value) {
    begin_value(json, key);
    fprintf(json->out, "%" PRId64, value);
}

void json_uint(Json *json, const char *key, uint64_t value) {
    begin_value(json, key);
    fprintf(json->out, "%" PRIu64, value);
}

void json_bool(Json *json, const char *key, bool value) {
    begin_value(json, key);
    fputs(value ? "true" : "false", json->out);
}

void json_double(Json *json, const char *key, double value) {
    begin_value(json, key);
    if (isfinite(value))
        fprintf(json->out, "%.17g", value);
    else
        fputs("null", json->out);
}

// The length of the well-formed multi-byte character at `text`, or 0.
static size_t utf8_length(const unsigned char *text, size_t available) {
    unsigned lead = text[0];
    size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || length > available) return 0;
    for (size_t i = 1; i < length; i++)
        if ((text[i] & 0xC0) != 0x80) return 0;
    bool overlong = (lead == 0xE0 && text[1] < 0xA0) || (lead == 0xF0 && text[1] < 0x90);
    bool no_character = (lead == 0xED && text[1] > 0x9F) || (lead == 0xF4 && text[1] > 0x8F);
    return overlong || no_character ? 0 : length;
}

static size_t write_character(FILE *out, const unsigned char *text, size_t available) {
    if (*text >= 0x80) {
        size_t length = utf8_length(text, available);
        if (length) return fwrite(text, 1, length, out), length;
        fputs("\\ufffd", out);
    } else if (*text < 0x20) {
        fprintf(out, "\\u%04x", *text);
    } else {
        if (*text == '"' || *text == '\\') fputc('\\', out);
        fputc(*text, out);
    }
    return 1;
}

void json_bytes(Json *json, const char *key, const char *text, size_t length) {
    begin_value(json, key);
    fputc('"', json->out);
    for (size_t at = 0; at < length;)
        at += write_character(json->out, (const unsigned char *)text + at, length - at);
    fputc('"', json->out);
}

void json_string(Json *json, const char *key, const char *text) {
    if (text) {
        json_bytes(json, key, text, strlen(text));
    } else {
        begin_value(json, key);
        fputs("null", json->out);
    }
}

void json_dimensions(Json *json, const char *key, const uint32_t size[3]) {
    json_open(json, key, '[');
    for (int axis = 0; axis < 3; axis++) json_uint(json, NULL, size[axis]);
    json_close(json, ']');
}
