// Source lines, and the way back from inlined headers to the line that the user wrote.
#include <ctype.h>
#include <limits.h>

#include "sim/ptx/parser.h"

typedef struct {
    uint32_t file, line;
    uint64_t key;
} Position;

static Position parse_position(Parser *parser) {
    Position position = {.file = parse_count(parser, UINT32_MAX)};
    position.line = parse_count(parser, UINT32_MAX);
    position.key =
        hash_pair((uint64_t)position.file << 32 | position.line, parse_count(parser, UINT32_MAX));
    return position;
}

static uint32_t intern(Parser *parser, Position position, uint32_t inlined_at) {
    uint64_t *index = map_slot(&parser->location_index, hash_pair(position.key, inlined_at));
    if (!*index) {
        *index = parser->module->locations.count;
        *PUSH(parser->module->locations) = (Location){
            .file_number = position.file, .line = position.line, .inlined_at = inlined_at};
    }
    *map_slot(&parser->latest_location, position.key) = *index;
    return (uint32_t)*index;
}

// "inlined_at" names only a position. The latest .loc of that position continues the chain.
void parse_location(Parser *parser) {
    Position position = parse_position(parser);
    uint32_t inlined_at = 0;
    while (token_accept(parser, ",")) {
        if (token_accept(parser, "inlined_at")) {
            Position caller = parse_position(parser);
            inlined_at = (uint32_t)map_get(&parser->latest_location, caller.key);
            if (!inlined_at) inlined_at = intern(parser, caller, 0);
        } else {
            token_expect(parser, "function_name");
            token_take(parser);
            parse_addend(parser);
        }
    }
    uint32_t location = intern(parser, position, inlined_at);
    if (position.line) parser->location = location;  // line 0 is code that the compiler moved
}

static const char *unquote(Arena *arena, Token string) {
    char *text = arena_allocate(arena, string.length + 1), *to = text;
    const char *at = string.text + 1, *end = string.text + string.length - 1;
    while (at < end) {
        if (*at == '\\' && end - at > 3 && isdigit((unsigned char)at[1])) {
            *to++ = (char)((at[1] & 7) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
            at += 4;
        } else {
            at += *at == '\\';
            *to++ = *at++;
        }
    }
    return text;
}

void parse_file(Parser *parser) {
    Module *module = parser->module;
    uint32_t number = parse_count(parser, UINT32_MAX);
    const char *path = unquote(&module->arena, token_expect_kind(parser, TOKEN_STRING));
    *map_slot(&parser->file_index, number) = module->files.count;
    PUSH(module->files)->path = path;
    while (token_accept(parser, ",")) parse_literal(parser);
}

static bool lies_under(const char *path, const char *folder) {
    char real_path[PATH_MAX], real_folder[PATH_MAX];
    if (!folder || !realpath(folder, real_folder) || !realpath(path, real_path)) return false;
    size_t length = strlen(real_folder);
    return strncmp(real_path, real_folder, length) == 0 && real_path[length] == '/';
}

static void classify(SourceFile *file, const char *toolkit_dir) {
    const char *path = file->path;
    file->in_toolkit = lies_under(path, toolkit_dir) || lies_under(path, "/usr/include");
    file->in_library = file->in_toolkit && (strstr(path, "/cub/") || strstr(path, "/thrust/") ||
                                            strstr(path, "/cooperative_groups"));
}

static uint32_t site_index(Module *module, Map *known, const Location *location) {
    uint64_t *index = map_slot(known, (uint64_t)location->file << 32 | location->line);
    if (!*index) {
        *index = module->sites.count;
        *PUSH(module->sites) = (Site){module->files.items[location->file].path, location->line};
    }
    return (uint32_t)*index;
}

// A caller always precedes what is inlined at it, so one pass is enough.
void resolve_locations(Parser *parser, const char *toolkit_dir) {
    Module *module = parser->module;
    for (uint32_t i = 1; i < module->files.count; i++)
        classify(&module->files.items[i], toolkit_dir);
    Map known = {0};
    for (uint32_t i = 1; i < module->locations.count; i++) {
        Location *location = &module->locations.items[i];
        const Location *caller = &module->locations.items[location->inlined_at];
        location->file = (uint32_t)map_get(&parser->file_index, location->file_number);
        const SourceFile *file = &module->files.items[location->file];
        bool is_users = !file->in_toolkit && location->line;
        location->in_library = file->in_library || (file->in_toolkit && caller->in_library);
        location->has_user_site = is_users || caller->has_user_site;
        location->site = !is_users && caller->has_user_site ? caller->site
                                                            : site_index(module, &known, location);
    }
    map_free(&known);
}
