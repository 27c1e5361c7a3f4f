// Changing bytes at random seldom leaves PTX that parses, so the simulator behind the parser would
// go untried. Most changes here put one of the text's own words, numbers or lines over another.
#include <ctype.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/random.h"

enum { LONGEST_PIECE = 200, TRIES = 32 };

typedef struct {
    size_t start, length;
} Piece;

typedef bool Belongs(int character);

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static bool in_number(int character) {
    return isdigit(character);
}
static bool in_word(int character) {
    return isalnum(character) || character == '_';
}
static bool in_token(int character) {
    return in_word(character) || strchr(".%$", character);
}
static bool in_line(int character) {
    return character != '\n';
}

static Piece pick(const uint8_t *text, size_t size, Belongs *belongs, uint64_t *random) {
    size_t start = random_next(random) % size;
    for (int i = 0; i < TRIES && !belongs(text[start]); i++) start = random_next(random) % size;
    size_t end = start + 1;
    while (start > 0 && belongs(text[start - 1])) start--;
    while (end < size && belongs(text[end])) end++;
    return (Piece){start, end - start};
}

static size_t replace(uint8_t *text, size_t size, Piece old, const void *with, size_t length) {
    size_t tail = old.start + old.length;
    memmove(text + old.start + length, text + tail, size - tail);
    memcpy(text + old.start, with, length);
    return size - old.length + length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    static Belongs *const kinds[] = {in_number, in_word, in_token, in_line};
    static const char *const extremes[] = {
        "0",     "1",          "3",          "31",         "33",         "255",
        "65536", "2147483647", "2147483648", "4294967295", "4294967296", "9223372036854775808"};
    uint64_t random = seed;
    if (size == 0 || size + LONGEST_PIECE > max_size || random_next(&random) % 4 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    Belongs *kind = kinds[random_next(&random) % (sizeof kinds / sizeof *kinds)];
    Piece old = pick(data, size, kind, &random);
    if (kind == in_number) {
        const char *number = extremes[random_next(&random) % (sizeof extremes / sizeof *extremes)];
        return replace(data, size, old, number, strlen(number));
    }
    Piece other = pick(data, size, kind, &random);
    uint8_t copy[LONGEST_PIECE];
    size_t length = other.length < sizeof copy ? other.length : sizeof copy;
    return replace(data, size, old, memcpy(copy, data + other.start, length), length);
}
