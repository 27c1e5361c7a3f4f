// Text to tokens, one at a time.
#include <ctype.h>

#include "sim/ptx/parser.h"

void parse_fail(Parser *parser, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(parser->problem, sizeof parser->problem, format, arguments);
    va_end(arguments);
    longjmp(*parser->on_failure, 1);
}

static bool starts_with_pair(const char *at, const char *end, const char *pair) {
    return end - at >= 2 && at[0] == pair[0] && at[1] == pair[1];
}

static const char *past(const char *at, const char *end, const char *closer) {
    const char *found = memmem(at, end - at, closer, strlen(closer));
    return found ? found + strlen(closer) : end;
}

static const char *skip_blanks(const char *at, const char *end) {
    while (at < end) {
        if (isspace((unsigned char)*at))
            at++;
        else if (starts_with_pair(at, end, "//"))
            at = past(at, end, "\n");
        else if (starts_with_pair(at, end, "/*"))
            at = past(at + 2, end, "*/");
        else
            break;
    }
    return at;
}

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$';
}

// A mnemonic keeps its dots, but directives may be run together, as in ".reg.b32".
static const char *word_end(const char *start, const char *end) {
    const char *at = start + 1;
    while (at < end) {
        if (starts_with_pair(at, end, "::"))
            at += 2;
        else if (is_name_character(*at) || (*at == '.' && *start != '.'))
            at++;
        else
            break;
    }
    return at;
}

static const char *number_end(const char *start, const char *end) {
    const char *at = word_end(start, end);
    bool is_decimal = at - start > 1 && !isalpha((unsigned char)start[1]);
    bool has_exponent_sign =
        at < end && (*at == '-' || *at == '+') && tolower((unsigned char)at[-1]) == 'e';
    return is_decimal && has_exponent_sign ? word_end(at, end) : at;
}

static const char *string_end(const char *start, const char *end) {
    const char *at = start + 1;
    while (at < end && *at != '"') at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at < end ? at + 1 : end;
}

static Token scan(const char *at, const char *end) {
    if (at == end) return (Token){TOKEN_END, at, 0};
    if (isdigit((unsigned char)*at))
        return (Token){TOKEN_NUMBER, at, (int)(number_end(at, end) - at)};
    if (*at == '"') return (Token){TOKEN_STRING, at, (int)(string_end(at, end) - at)};
    if (is_name_character(*at) || *at == '%' || *at == '.')
        return (Token){TOKEN_WORD, at, (int)(word_end(at, end) - at)};
    return (Token){TOKEN_PUNCTUATION, at, 1};
}

Token token_take(Parser *parser) {
    Token taken = parser->token;
    parser->token = scan(skip_blanks(parser->next, parser->end), parser->end);
    parser->next = parser->token.text + parser->token.length;
    return taken;
}

bool token_is(Token token, const char *text) {
    return (size_t)token.length == strlen(text) && memcmp(token.text, text, token.length) == 0;
}

bool token_accept(Parser *parser, const char *text) {
    if (!token_is(parser->token, text)) return false;
    token_take(parser);
    return true;
}

void token_expect(Parser *parser, const char *text) {
    if (!token_accept(parser, text))
        parse_fail(parser, "'%.*s' where '%s' belongs", parser->token.length, parser->token.text,
                   text);
}

Token token_expect_kind(Parser *parser, TokenKind kind) {
    if (parser->token.kind != kind)
        parse_fail(parser, "an unexpected '%.*s'", parser->token.length, parser->token.text);
    return token_take(parser);
}

void skip_past(Parser *parser, const char *text) {
    while (!token_accept(parser, text))
        if (token_take(parser).kind == TOKEN_END) parse_fail(parser, "no closing '%s'", text);
}
