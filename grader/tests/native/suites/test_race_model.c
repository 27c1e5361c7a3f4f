// Random programs, judged by the simulator and by a plain model with a vector clock a thread.
#include <check.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "suites/support/ptx_run.h"
#include "suites/support/suite.h"

// Three lanes of each of two warps act, in each of three blocks.
enum {
    BLOCKS = 3,
    WARPS = 2,
    ACTING_LANES = 3,
    PER_BLOCK = WARPS * ACTING_LANES,
    THREADS = BLOCKS * PER_BLOCK
};
enum { PROGRAMS = 5000, MAX_STEPS = 24, CELLS = 2, FLAGS = 2, FIRST_FLAG = 8, FIRST_TICKET = 16 };

typedef enum { READ, WRITE, SYNC_BLOCK, SYNC_LANES, FENCE, SIGNAL } Action;

typedef struct {
    Action action;
    int thread, cell;
    unsigned lanes;  // SYNC_LANES, in the thread's warp
    bool is_shared;
} Step;

typedef struct {
    int count;
    Step steps[MAX_STEPS];
} Program;

static Step random_step(uint64_t *seed, Action action, int thread, bool is_shared) {
    return (Step){action, thread, (int)(random_next(seed) % 8 == 0),
                  1U << thread % ACTING_LANES | (unsigned)(random_next(seed) % 8), is_shared};
}

// Passes a cell from thread to thread, the right way but for the odd step that is left out.
static Program random_program(uint64_t seed) {
    Program program = {0};
    bool is_shared = random_next(&seed) % 3 == 0;
    int thread = (int)(random_next(&seed) % THREADS),
        length = 4 + (int)(random_next(&seed) % (MAX_STEPS - 9));
    while (program.count < length) {
        int reach = (int[]){ACTING_LANES, PER_BLOCK, THREADS}[random_next(&seed) % 3];
        int next = thread / reach * reach + (int)(random_next(&seed) % reach);
        Step *steps = program.steps;
        steps[program.count++] =
            random_step(&seed, random_next(&seed) % 2 ? READ : WRITE, thread, is_shared);
        if (reach < THREADS)
            steps[program.count++] =
                random_step(&seed, reach == PER_BLOCK ? SYNC_BLOCK : SYNC_LANES, thread, false);
        for (int i = 0; reach == THREADS && i < 4; i++)
            if (random_next(&seed) % 12)
                steps[program.count++] =
                    random_step(&seed, i % 3 ? SIGNAL : FENCE, i < 2 ? thread : next, false);
        thread = next;
    }
    return program;
}

static void write_step(FILE *out, Step step, int index) {
    int warp = step.thread % PER_BLOCK / ACTING_LANES;
    unsigned lanes = step.action == SYNC_LANES ? step.lanes : 1U << step.thread % ACTING_LANES;
    const char *space = step.is_shared ? "shared" : "global",
               *base = step.is_shared ? "%tile" : "%data";
    fprintf(out, "setp.eq.u32 %%p0, %%block, %d; setp.eq.and.u32 %%p1, %%r1, %d, %%p0;",
            step.thread / PER_BLOCK, warp);
    fprintf(out, "and.b32 %%r3, %%r2, %u; setp.ne.and.u32 %%p1, %%r3, 0, %%p1;", lanes);
    switch (step.action) {
        case READ:
            fprintf(out, "mov.u32 %%r4, 0; @%%p1 ld.%s.u32 %%r4, [%s+%d];", space, base,
                    4 * step.cell);
            fprintf(out, "setp.eq.u32 %%p2, %%r4, 999; @%%p2 bra next%d; next%d:", index, index);
            break;
        case WRITE:
            fprintf(out, "@%%p1 st.%s.u32 [%s+%d], %d;", space, base, 4 * step.cell, index + 1);
            break;
        case SYNC_BLOCK: fputs("@%p0 bar.sync 0;", out); break;
        case SYNC_LANES: fprintf(out, "@%%p1 bar.warp.sync %u;", lanes); break;
        case FENCE: fputs("@%p1 membar.gl;", out); break;
        case SIGNAL:
            fprintf(out, "@%%p1 atom.global.add.u32 %%r5, [%%data+%d], 1;",
                    4 * (FIRST_FLAG + step.cell));
            fprintf(out, "@%%p1 st.global.u32 [%%data+%d], %%r5;", 4 * (FIRST_TICKET + index));
    }
    fputc('\n', out);
}

static const PtxOutcome *simulate(const Program *program, uint64_t seed, char *body, size_t size) {
    FILE *out = fmemopen(body, size, "w");
    fputs("shr.u32 %r1, %thread, 5; mov.u32 %r2, %lanemask_eq;", out);
    fputs("setp.eq.u32 %p0, %thread, 0; @%p0 st.shared.u64 [%tile], 0; bar.sync 0;\n", out);
    for (int i = 0; i < program->count; i++) write_step(out, program->steps[i], i);
    fclose(out);
    return run_ptx((PtxRun){.body = body,
                            .blocks = BLOCKS,
                            .threads = WARPS * 32,
                            .options = {.seed = seed, .schedule = seed % SCHEDULE_COUNT}});
}

// Each is the set of steps that are known to have happened.
typedef struct {
    uint32_t known, observed, released;
} Clock;

typedef struct {
    Clock threads[THREADS];
    uint32_t published[FLAGS], tickets[FLAGS], before[MAX_STEPS], done;
} Model;

static uint32_t threads_of(Step step) {
    if (step.action == SYNC_BLOCK)
        return ((1U << PER_BLOCK) - 1) << step.thread / PER_BLOCK * PER_BLOCK;
    return step.action == SYNC_LANES ? step.lanes << step.thread / ACTING_LANES * ACTING_LANES
                                     : 1U << step.thread;
}

static void perform(Model *model, Step step, int index) {
    Clock clock = {0};
    for (int t = 0; t < THREADS; t++) {
        Clock own = threads_of(step) >> t & 1 ? model->threads[t] : (Clock){0};
        clock = (Clock){clock.known | own.known, clock.observed | own.observed,
                        clock.released | own.released};
    }
    model->before[index] = clock.known;
    clock.known |= 1U << index;
    if (step.action == FENCE) clock.released = clock.known |= clock.observed;
    if (step.action == SIGNAL) {
        clock.observed |= model->published[step.cell];
        model->published[step.cell] |= clock.released;
        model->tickets[step.cell]++;
    }
    for (int t = 0; t < THREADS; t++)
        if (threads_of(step) >> t & 1) model->threads[t] = clock;
    model->done |= 1U << index;
}

// Takes each thread's steps in order, and the atomics in the order that their tickets show.
static void replay(Model *model, const Program *program, const uint32_t *tickets) {
    for (int round = 0; round < program->count; round++) {
        uint32_t held_up = 0;
        for (int i = 0; i < program->count; i++) {
            Step step = program->steps[i];
            if (model->done >> i & 1) continue;
            if (held_up & threads_of(step) ||
                (step.action == SIGNAL && tickets[i] != model->tickets[step.cell]))
                held_up |= threads_of(step);
            else
                perform(model, step, i);
        }
    }
    ck_assert_uint_eq(model->done, (1U << program->count) - 1);
}

static bool model_finds_a_race(const Program *program, const uint32_t *tickets) {
    Model model = {0};
    replay(&model, program, tickets);
    for (int i = 0; i < program->count; i++) {
        for (int j = 0; j < i; j++) {
            Step a = program->steps[i], b = program->steps[j];
            bool same_cell =
                a.cell == b.cell && (!a.is_shared || a.thread / PER_BLOCK == b.thread / PER_BLOCK);
            bool conflict =
                a.action <= WRITE && b.action <= WRITE && (a.action == WRITE || b.action == WRITE);
            if (conflict && same_cell && !(model.before[i] >> j & 1) && !(model.before[j] >> i & 1))
                return true;
        }
    }
    return false;
}

// The simulator also tries these two orders. A seed picks the schedule of its own number.
static bool model_finds_a_race_in_another_order(const Program *program) {
    static char body[1 << 14];
    for (int schedule = SCHEDULE_FORWARD; schedule <= SCHEDULE_BACKWARD; schedule++)
        if (model_finds_a_race(program,
                               simulate(program, schedule, body, sizeof body)->data + FIRST_TICKET))
            return true;
    return false;
}

START_TEST(the_detector_agrees_with_the_model) {
    static char body[1 << 14];
    int racy = 0;
    for (int seed = 0; seed < PROGRAMS; seed++) {
        Program program = random_program(seed);
        bool expected = model_finds_a_race_in_another_order(&program);
        const PtxOutcome *outcome = simulate(&program, seed, body, sizeof body);
        expected |= model_finds_a_race(&program, outcome->data + FIRST_TICKET);
        if (outcome->status || reports(outcome, "-race\"") != expected)
            ck_abort_msg("seed %d: the model says %d\n%.600s\n%.3000s", seed, expected,
                         outcome->report, body);
        racy += expected;
    }
    ck_assert_int_gt(racy, PROGRAMS / 5);
    ck_assert_int_lt(racy, PROGRAMS * 4 / 5);
}
END_TEST

int main(void) {
    TCase *tests = tcase_create("model");
    tcase_add_test(tests, the_detector_agrees_with_the_model);
    return run_suite("race model", tests);
}
