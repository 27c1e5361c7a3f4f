// Code such as `if (blockIdx.x == 3)` gives one block a job that a sample would miss.
#include "sim/profile/recording.h"

// The axis of blockIdx that a register holds, perhaps by way of a few copies, or -1.
static int axis_held_by(const Kernel *kernel, Operand operand) {
    enum { MOST_COPIES = 3 };
    const Instruction *code = kernel->module->code.items, *end = code + kernel->function->end;
    for (int copies = 0; copies <= MOST_COPIES && operand.kind == OPERAND_REGISTER; copies++) {
        const Instruction *made = code + kernel->function->first;
        while (made < end && !(made->result_count && made->result[0].row == operand.row)) made++;
        if (made == end) break;
        if (made->op == OP_SPECIAL) return made->variant == SPECIAL_BLOCK ? (int)made->offset : -1;
        if (made->op != OP_ARITHMETIC || made->arithmetic.sources != 1) break;
        operand = made->source[0];
    }
    return -1;
}

static void add_border(Borders *borders, uint64_t id, uint32_t block_count) {
    uint32_t place = 0;
    while (place < borders->count && borders->ids[place] < id) place++;
    bool is_known = place < borders->count && borders->ids[place] == id;
    if (!id || id >= block_count || is_known || borders->count == MOST_BORDERS) return;
    for (uint32_t i = borders->count++; i > place; i--) borders->ids[i] = borders->ids[i - 1];
    borders->ids[place] = (uint32_t)id;
}

Borders find_borders(const Run *run) {
    const Kernel *kernel = run->kernel;
    const uint32_t *grid = run->launch->grid;
    const uint64_t strides[3] = {1, grid[0], (uint64_t)grid[0] * grid[1]};
    Borders borders = {0};
    for (uint32_t pc = kernel->function->first; pc < kernel->function->end; pc++) {
        const Instruction *test = &run->module->code.items[pc];
        bool is_test = test->op == OP_ARITHMETIC && test->arithmetic.test &&
                       test->source[1].kind == OPERAND_CONSTANT;
        int axis = is_test ? axis_held_by(kernel, test->source[0]) : -1;
        if (axis < 0) continue;
        uint64_t value = (uint32_t)run->module->constants.items[test->source[1].row].lane[0];
        add_border(&borders, value * strides[axis], run->block_count);
        add_border(&borders, (value + 1) * strides[axis], run->block_count);
    }
    return borders;
}
