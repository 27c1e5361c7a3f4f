#include "judge/blame.h"

#include "base/demangle.h"

static bool is_repeat(const Blame *a, const Blame *b) {
    return strcmp(a->kind, b->kind) == 0 && strcmp(a->message, b->message) == 0 &&
           memcmp(&a->stack, &b->stack, sizeof a->stack) == 0;
}

void blame_add(BlameList *list, const Blame *blame) {
    for (size_t i = 0; i < list->count; i++) {
        if (!is_repeat(&list->findings[i], blame)) continue;
        list->findings[i].count++;
        return;
    }
    list->has_left_out |= list->count >= BLAME_MAX_FINDINGS / (blame->is_warning ? 2 : 1);
    if (blame->is_warning && list->count >= BLAME_MAX_FINDINGS / 2) return;
    if (list->count < BLAME_MAX_FINDINGS) list->count++;
    Blame *added = &list->findings[list->count - 1];
    *added = *blame;
    added->count = 1;
    memcpy(added->label, list->label, sizeof added->label);
}

static void write_one(const Blame *blame, Json *json) {
    json_open(json, NULL, '{');
    json_string(json, "kind", blame->kind);
    json_string(json, "severity", blame->is_warning ? "warning" : "error");
    json_string(json, "message", blame->message);
    json_string(json, "why", blame->why ? blame->why : "");
    json_string(json, "pattern", blame->pattern);
    json_uint(json, "count", blame->count);
    json_string(json, "case", blame->label[0] ? blame->label : NULL);
    if (blame->symbol) {
        Substring kernel = plain_name(blame->symbol);
        json_bytes(json, "kernel", kernel.text, kernel.length);
    }
    json_bool(json, "from_device", blame->from_device);
    json_open(json, "stack", '[');
    for (size_t i = 0; i < PROTOCOL_STACK_DEPTH && blame->stack.frames[i]; i++)
        json_uint(json, NULL, blame->stack.frames[i]);
    json_close(json, ']');
    json_close(json, '}');
}

void blame_write(const BlameList *list, Json *json, const char *key) {
    json_open(json, key, '[');
    for (size_t i = 0; i < list->count; i++) write_one(&list->findings[i], json);
    json_close(json, ']');
}
