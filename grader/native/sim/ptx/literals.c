// Type names and numbers.
#include <ctype.h>

#include "sim/ptx/parser.h"

static const struct {
    const char *name;
    DataType type;
} TYPES[] = {
    {"b32", {'b', 4}},  {"u32", {'u', 4}},   {"s32", {'s', 4}},    {"f32", {'f', 4}},
    {"b64", {'b', 8}},  {"u64", {'u', 8}},   {"s64", {'s', 8}},    {"f64", {'f', 8}},
    {"b16", {'b', 2}},  {"u16", {'u', 2}},   {"s16", {'s', 2}},    {"f16", {'f', 2}},
    {"b8", {'b', 1}},   {"u8", {'u', 1}},    {"s8", {'s', 1}},     {"pred", {'p', 1}},
    {"bf16", {'f', 2}}, {"f16x2", {'f', 4}}, {"bf16x2", {'f', 4}},
};

bool type_named(const char *name, size_t length, DataType *type) {
    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (!token_is((Token){TOKEN_WORD, name, (int)length}, TYPES[i].name)) continue;
        *type = TYPES[i].type;
        return true;
    }
    return false;
}

bool at_literal(const Parser *parser) {
    return parser->token.kind == TOKEN_NUMBER || token_is(parser->token, "-") ||
           token_is(parser->token, "~");
}

static Literal read_number(const char *text, char **rest) {
    int prefix = text[0] == '0' ? tolower((unsigned char)text[1]) : 0;
    if (prefix == 'f' || prefix == 'd')
        return (Literal){strtoull(text + 2, rest, 16), prefix == 'f' ? 32 : 64};
    if (prefix == 'b') return (Literal){strtoull(text + 2, rest, 2), 0};
    if (prefix == 'x' || !strpbrk(text, ".eE")) return (Literal){strtoull(text, rest, 0), 0};
    double value = strtod(text, rest);
    Literal literal = {.float_bits = 64};
    memcpy(&literal.bits, &value, sizeof value);
    return literal;
}

Literal parse_literal(Parser *parser) {
    bool negative = token_accept(parser, "-"), inverted = token_accept(parser, "~");
    Token token = token_expect_kind(parser, TOKEN_NUMBER);
    char text[80] = {0}, *rest = NULL;
    if ((size_t)token.length >= sizeof text)
        parse_fail(parser, "a number of %d digits", token.length);
    memcpy(text, token.text, token.length);
    Literal literal = read_number(text, &rest);
    if (*rest && strcmp(rest, "U") != 0) parse_fail(parser, "the number %s", text);
    if (inverted) literal.bits = ~literal.bits;
    if (negative)
        literal.bits =
            literal.float_bits ? literal.bits ^ (1ULL << (literal.float_bits - 1)) : -literal.bits;
    return literal;
}

uint64_t literal_bits(Literal literal, int float_bits) {
    if (!float_bits || float_bits == literal.float_bits) return literal.bits;
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } from = {literal.bits}, to = {0};
    double value = literal.float_bits == 64   ? from.wide
                   : literal.float_bits == 32 ? from.narrow
                                              : (double)(int64_t)literal.bits;
    if (float_bits == 64)
        to.wide = value;
    else
        to.narrow = (float)value;
    return to.bits;
}

uint32_t parse_count(Parser *parser, uint32_t limit) {
    Literal literal = parse_literal(parser);
    if (literal.float_bits || literal.bits > limit) parse_fail(parser, "a count above %u", limit);
    return (uint32_t)literal.bits;
}

int64_t parse_addend(Parser *parser) {
    uint64_t sum = 0;
    while (token_accept(parser, "+") || token_is(parser->token, "-"))
        sum += parse_literal(parser).bits;
    return (int64_t)sum;
}
