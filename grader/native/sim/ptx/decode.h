// A mnemonic being decoded, and the decoder of each family of instructions.
#pragma once

#include "sim/ptx/parser.h"

enum { MAX_MNEMONIC = 96, MAX_MODIFIERS = 12 };

// A decoder takes the modifiers that it understands. One left over makes the instruction unknown.
typedef struct {
    Parser *parser;
    Instruction *instruction;
    char mnemonic[MAX_MNEMONIC];
    Token name, modifiers[MAX_MODIFIERS];
    int modifier_count;
} Decoder;

typedef struct {
    const char *name;
    uint8_t value;
} Choice;

_Noreturn void decode_fail(Decoder *decoder);
bool take_modifier(Decoder *decoder, const char *name);
// `choices` ends with a NULL name, whose value is the default.
uint8_t take_choice(Decoder *decoder, const Choice *choices);
// Sets the instruction's size and kind of number.
Token take_type(Decoder *decoder);
Space take_space(Decoder *decoder);
// Reads ", a" `count` times.
void add_next_sources(Decoder *decoder, int count);
void use_arithmetic(Decoder *decoder, const char *mnemonic);

extern const Choice COMBINERS[];

// decode_values.c
void decode_arithmetic(Decoder *decoder);
void decode_move(Decoder *decoder);
void decode_convert_address(Decoder *decoder);
void decode_is_space(Decoder *decoder);
void decode_active_mask(Decoder *decoder);

// decode_memory.c
void decode_load(Decoder *decoder);
void decode_store(Decoder *decoder);
void decode_atomic(Decoder *decoder);
void decode_fence(Decoder *decoder);

// decode_warp.c
void decode_barrier(Decoder *decoder);
void decode_shuffle(Decoder *decoder);
void decode_vote(Decoder *decoder);
void decode_match(Decoder *decoder);
void decode_warp_reduce(Decoder *decoder);

// decode_control.c
void decode_branch(Decoder *decoder);
void decode_branch_table(Decoder *decoder);
void decode_call(Decoder *decoder);
void decode_return(Decoder *decoder);
void decode_bare(Decoder *decoder);
void decode_hint(Decoder *decoder);
