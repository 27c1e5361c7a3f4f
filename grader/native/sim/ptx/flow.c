// What is learnt from a whole function: where diverged lanes meet, and where values go.
#include "sim/ptx/parser.h"

// Lanes inside a device function run before lanes that wait in the kernel.
enum { KERNEL_RANK = MAX_INSTRUCTIONS, MAX_MOVE_CHAIN = 8 };

typedef struct {
    uint32_t from, next;
} Edge;

typedef struct {
    Instruction *code;
    uint32_t first, next_rank;
    uint32_t *arrivals;  // for each instruction, its list of incoming edges; 0 ends a list
    bool *seen;
    VECTOR(Edge) edges;
    VECTOR(uint32_t) stack;
} Graph;

static bool leaves_function(const Instruction *instruction) {
    return instruction->op == OP_RETURN || instruction->op == OP_EXIT || instruction->op == OP_TRAP;
}

static void add_edge(Graph *graph, uint32_t from, uint32_t to) {
    *PUSH(graph->edges) = (Edge){from, graph->arrivals[to]};
    graph->arrivals[to] = graph->edges.count;
}

static void add_edges(Graph *graph, uint32_t from) {
    const Instruction *instruction = &graph->code[from];
    bool jumps = instruction->op == OP_BRANCH || instruction->op == OP_BRANCH_TABLE;
    if (instruction->op == OP_BRANCH) add_edge(graph, from, instruction->target - graph->first);
    if (instruction->op == OP_BRANCH_TABLE)
        for (uint32_t i = 0; i < instruction->target; i++)
            add_edge(graph, from, instruction->table[i] - graph->first);
    if (instruction->guard.kind || !(jumps || leaves_function(instruction)))
        add_edge(graph, from, from + 1);
}

static void visit(Graph *graph, uint32_t index) {
    if (graph->seen[index]) return;
    graph->seen[index] = true;
    *PUSH(graph->stack) = index;
}

// Walks backwards and ranks an instruction after all that lead to it. A point that every path
// must pass therefore outranks those paths, wherever the compiler laid it out.
static void rank_from(Graph *graph, uint32_t last) {
    for (visit(graph, last); graph->stack.count;) {
        uint32_t top = graph->stack.items[graph->stack.count - 1];
        if (graph->arrivals[top]) {
            Edge edge = graph->edges.items[graph->arrivals[top] - 1];
            graph->arrivals[top] = edge.next;
            visit(graph, edge.from);
        } else {
            graph->code[top].rank = graph->next_rank++;
            graph->stack.count--;
        }
    }
}

static void rank_instructions(Instruction *code, uint32_t count, const Function *function) {
    Graph graph = {.code = code,
                   .first = function->first,
                   .next_rank = function->first + (function->is_kernel ? KERNEL_RANK : 0),
                   .arrivals = allocate_zeroed(count, sizeof(uint32_t)),
                   .seen = allocate_zeroed(count, sizeof(bool))};
    for (uint32_t i = 0; i < count; i++) add_edges(&graph, i);
    for (uint32_t i = 0; i < count; i++)
        if (leaves_function(&code[i]) && !code[i].guard.kind) rank_from(&graph, i);
    for (uint32_t i = count; i-- > 0;) rank_from(&graph, i);  // endless loops
    free(graph.arrivals);
    free(graph.seen);
    free(graph.edges.items);
    free(graph.stack.items);
}

static void flag(bool *registers, Operand operand) {
    if (operand.kind == OPERAND_REGISTER) registers[operand.row] = true;
}

static void flag_sources(bool *registers, const Instruction *instruction) {
    for (int i = 0; i < instruction->source_count; i++) flag(registers, instruction->source[i]);
}

static bool writes_flagged(const bool *registers, const Instruction *instruction) {
    for (int i = 0; i < instruction->result_count; i++)
        if (registers[instruction->result[i].row]) return true;
    return false;
}

static void find_used_results(Instruction *code, uint32_t count, bool *is_read) {
    for (uint32_t i = 0; i < count; i++) {
        flag(is_read, code[i].guard);
        flag(is_read, code[i].address);
        flag_sources(is_read, &code[i]);
    }
    for (uint32_t i = 0; i < count; i++) code[i].result_used = writes_flagged(is_read, &code[i]);
}

// A swap whose outcome no one reads is never tried again, so a stale guess loses its update.
static void find_swap_seeds(Instruction *code, uint32_t count, bool *is_guess) {
    for (uint32_t i = 0; i < count; i++)
        if (code[i].op == OP_ATOMIC && code[i].variant == COMBINE_SWAP_IF_EQUAL &&
            code[i].result_used)
            flag(is_guess, code[i].source[0]);
    for (int round = 0; round < MAX_MOVE_CHAIN; round++)
        for (uint32_t i = count; i-- > 0;)
            if (code[i].is_move && writes_flagged(is_guess, &code[i]))
                flag_sources(is_guess, &code[i]);
    for (uint32_t i = 0; i < count; i++)
        code[i].seeds_swap = code[i].op == OP_LOAD && writes_flagged(is_guess, &code[i]);
}

static bool are_neighbours(const Instruction *a, const Instruction *b) {
    return a->location == b->location && a->address.kind == b->address.kind &&
           a->address.row == b->address.row && a->offset != b->offset;
}

// nvcc copies a struct with a vector load, or with a run of loads from one place in the source.
static void find_struct_loads(Instruction *code, uint32_t count) {
    Instruction *previous = NULL;
    for (Instruction *load = code; load < code + count; load++) {
        if (load->op != OP_LOAD) continue;
        load->loads_a_part = load->elements > 1;
        if (previous && are_neighbours(previous, load))
            previous->loads_a_part = load->loads_a_part = true;
        previous = load;
    }
}

void analyse_flow(Module *module, const Function *function) {
    Instruction *code = &module->code.items[function->first];
    uint32_t count = function->end - function->first;
    bool *flags = allocate_zeroed(function->register_count, 2 * sizeof(bool));
    rank_instructions(code, count, function);
    find_used_results(code, count, flags);
    find_swap_seeds(code, count, flags + function->register_count);
    find_struct_loads(code, count);
    free(flags);
}
