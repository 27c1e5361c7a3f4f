// Operands. Every one becomes a row of 32 lanes: a register, or a constant repeated.
#include "sim/ptx/parser.h"

static Operand new_constant(Module *module, uint64_t value) {
    Row *row = PUSH(module->constants);
    for (int lane = 0; lane < LANES; lane++) row->lane[lane] = value;
    return (Operand){.kind = OPERAND_CONSTANT, .row = module->constants.count - 1};
}

Operand constant_operand(Parser *parser, uint64_t value) {
    uint64_t *known = map_slot(&parser->constant_rows, value);
    if (!*known) *known = new_constant(parser->module, value).row + 1;
    return (Operand){.kind = OPERAND_CONSTANT, .row = (uint32_t)*known - 1};
}

static Operand variable_address(Parser *parser, uint32_t index, int64_t addend) {
    Module *module = parser->module;
    const Variable *variable = &module->variables.items[index];
    if (variable->space == SPACE_SHARED) {
        *PUSH(current_function(parser)->shared_variables) = index;
        return constant_operand(parser, shared_slot_address(variable->slot) + (uint64_t)addend);
    }
    Operand operand = new_constant(module, 0);
    *PUSH(module->relocations) = (Relocation){
        .variable = index, .addend = addend, .in_constant_row = true, .holder = operand.row};
    return operand;
}

static Operand named_operand(Parser *parser, Token name) {
    Operand operand = {.kind = OPERAND_REGISTER};
    if (register_find(parser, name, &operand.row)) return operand;
    if (token_is(name, "WARP_SZ")) return constant_operand(parser, LANES);
    const Symbol *symbol = symbol_find(parser, name);
    if (symbol && symbol->kind == SYMBOL_VARIABLE)
        return variable_address(parser, symbol->value, parse_addend(parser));
    if (symbol && symbol->kind == SYMBOL_PARAMETER)
        return constant_operand(parser, PARAMETER_WINDOW + symbol->value + parse_addend(parser));
    if (!symbol || symbol->kind != SYMBOL_FUNCTION)
        parse_fail(parser, "the operand %.*s", name.length, name.text);
    return constant_operand(parser, FUNCTION_WINDOW + symbol->value);
}

Operand parse_source(Parser *parser, int float_bits) {
    if (at_literal(parser))
        return constant_operand(parser, literal_bits(parse_literal(parser), float_bits));
    bool negated = token_accept(parser, "!");
    Operand operand = named_operand(parser, token_expect_kind(parser, TOKEN_WORD));
    operand.negated = negated;
    return operand;
}

void add_source(Parser *parser, Instruction *instruction, int float_bits) {
    if (instruction->source_count == ARITHMETIC_MAX_SOURCES)
        parse_fail(parser, "too many operands");
    Operand operand = parse_source(parser, float_bits);
    instruction->source[instruction->source_count++] = operand;
}

void add_result(Parser *parser, Instruction *instruction) {
    Token name = token_expect_kind(parser, TOKEN_WORD);
    Operand operand = {.kind = OPERAND_REGISTER, .row = REGISTER_DISCARD};
    if (!token_is(name, "_") && !register_find(parser, name, &operand.row))
        parse_fail(parser, "the result %.*s", name.length, name.text);
    if (instruction->result_count == MAX_ELEMENTS) parse_fail(parser, "too many results");
    instruction->result[instruction->result_count++] = operand;
}

// One of "d", "d|p" and "{a, b}".
void add_results(Parser *parser, Instruction *instruction) {
    if (token_accept(parser, "{")) {
        do add_result(parser, instruction);
        while (token_accept(parser, ","));
        token_expect(parser, "}");
    } else {
        add_result(parser, instruction);
        if (token_accept(parser, "|")) add_result(parser, instruction);
    }
}

void parse_address(Parser *parser, Instruction *instruction) {
    token_expect(parser, "[");
    const Symbol *symbol = symbol_find(parser, parser->token);
    if (symbol && symbol->kind == SYMBOL_FRAME) {
        token_take(parser);
        instruction->address = (Operand){.kind = OPERAND_REGISTER, .row = REGISTER_FRAME};
        instruction->offset = (int64_t)(symbol->value + (uint64_t)parse_addend(parser));
        instruction->space = SPACE_LOCAL;
    } else {
        bool names_shared = symbol && symbol->kind == SYMBOL_VARIABLE &&
                            parser->module->variables.items[symbol->value].space == SPACE_SHARED;
        if (names_shared) instruction->space = SPACE_SHARED;
        instruction->address = parse_source(parser, 0);
        instruction->offset = parse_addend(parser);
    }
    // A device function's parameters live in its frame, also when reached through a register.
    if (instruction->space == SPACE_PARAMETER && !current_function(parser)->is_kernel)
        instruction->space = SPACE_LOCAL;
    token_expect(parser, "]");
}
