// Locks, tickets and volatile flags: each gets the same verdict whoever arrives first.
#include <check.h>
#include <string.h>

#include "suites/support/ptx_run.h"
#include "suites/support/suite.h"

enum { SEEDS = 8 };

#define CLEAN "\"findings\":[],\"unsupported\":null"
#define ERROR "global-race\",\"severity\":\"error"

// clang-format off
#define WHO "setp.eq.u32 %p0, %block, 0;"
#define ONE_LANE_A_WARP "and.b32 %r1, %thread, 31; setp.ne.u32 %p1, %r1, 0; @%p1 ret; setp.eq.u32 %p0, %thread, 0;"
#define LOCK "\nagain: atom.global.cas.b32 %r1, [%data+4], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra again;"
#define UNLOCK "\natom.global.exch.b32 %r3, [%data+4], 0;"
#define COUNT "\nld.global.u32 %r2, [%data]; add.u32 %r2, %r2, 1; st.global.u32 [%data], %r2;"
#define TICKET "\natom.global.add.u32 %r4, [%data+8], 1;"
#define WAIT_FOR(value) "\nwait: ld.volatile.global.u32 %r1, [%data+4]; setp.ne.u32 %p1, %r1, " value "; @%p1 bra wait;"
#define SERVE_NEXT "\nadd.u32 %r4, %r4, 1; st.volatile.global.u32 [%data+4], %r4;"

typedef struct {
    const char *name, *body;
    uint32_t blocks, threads;
    const char *expected;  // somewhere in the report
    uint32_t first_word;   // of the data, or 0 if that depends on the order
} Case;

static const Case CASES[] = {
    {"volatile stores after a fence", "membar.gl; st.volatile.global.u32 [%data], %block;", 4, 1, ERROR, 0},
    {"the same, by the lanes of a warp", "membar.gl; st.volatile.global.u32 [%data], %thread;", 1, 2, ERROR, 0},
    {"the same, of one value", "membar.gl; st.volatile.global.u32 [%data], 7;", 4, 32, "\"same-value\"", 7},
    {"a volatile count after a fence", "membar.gl; ld.volatile.global.u32 %r2, [%data+64]; add.u32 %r2, %r2, 1;"
     "st.volatile.global.u32 [%data+64], %r2;", 4, 1, ERROR, 0},
    {"a fence does not make zeroing atomic", WHO "membar.gl; @%p0 st.volatile.global.u32 [%data], 0;"
     "@!%p0 red.global.add.u32 [%data], 1;", 2, 1, ERROR, 0},
    {"a volatile store releases a lock", LOCK "membar.gl;" COUNT "membar.gl; st.volatile.global.u32 [%data+4], 0;",
     3, 33, CLEAN, 99},
    {"a ticket lock with more waiters than a cell remembers", TICKET WAIT_FOR("%r4") "membar.gl;" COUNT "membar.gl;" SERVE_NEXT,
     48, 1, CLEAN, 48},
    {"a ticket lock for one block", ONE_LANE_A_WARP TICKET WAIT_FOR("%r4") "membar.cta;" COUNT "membar.cta;" SERVE_NEXT,
     1, 1024, CLEAN, 32},
    {"a lock released with no fence", LOCK "membar.gl; st.volatile.global.u32 [%data], %block;" UNLOCK, 2, 1, ERROR, 0},
    {"the same, between warps", ONE_LANE_A_WARP LOCK "membar.cta; st.volatile.global.u32 [%data], %thread;" UNLOCK,
     1, 64, ERROR, 0},
    {"one block does not acquire", WHO LOCK "@!%p0 membar.gl;" COUNT "membar.gl;" UNLOCK, 2, 1, "missing-reader-fence", 2},
    {"one warp does not acquire", ONE_LANE_A_WARP LOCK "@%p0 membar.cta;" COUNT "membar.cta;" UNLOCK,
     1, 64, "missing-reader-fence", 2},
    {"one block does not release", WHO LOCK "membar.gl;" COUNT "@%p0 membar.gl;" UNLOCK, 2, 1, ERROR, 2},
    {"one block stores after unlocking", WHO LOCK "membar.gl;" COUNT "membar.gl;" UNLOCK "@%p0 st.global.u32 [%data], 9;",
     2, 1, ERROR, 0},
    {"one block takes its ticket with no fence", WHO "@%p0 st.global.u32 [%data+16], 3; @!%p0 st.global.u32 [%data+20], 4;"
     "@%p0 membar.gl;" TICKET "setp.eq.u32 %p1, %r4, 0; @%p1 ret; membar.gl; ld.global.v2.u32 {%r1, %r2}, [%data+16];"
     "add.u32 %r1, %r1, %r2; st.global.u32 [%data], %r1;", 2, 1, "missing-writer-fence", 7},
    {"one block resets the ticket, last or not", WHO TICKET "mul.wide.u32 %rd1, %block, 4; add.u64 %rd1, %rd1, %data;"
     "st.global.u32 [%rd1+16], %r4; @%p0 st.global.u32 [%data+8], 0;", 2, 1, ERROR, 0},
    {"the last block resets the ticket", TICKET "setp.eq.u32 %p0, %r4, 2; @%p0 st.global.u32 [%data+8], 0;"
     "@%p0 st.global.u32 [%data], %r4;", 3, 1, CLEAN, 2},
    {"a race in one warp does not hide one between two", "mad.lo.u32 %r1, %thread, 4, %tile; st.shared.u32 [%r1], 1; bar.sync 0;"
     "mov.u32 %r5, 32;\nlevel: xor.b32 %r2, %thread, %r5; mad.lo.u32 %r2, %r2, 4, %tile; ld.volatile.shared.u32 %r3, [%r2];"
     "ld.volatile.shared.u32 %r4, [%r1]; add.u32 %r4, %r4, %r3; st.volatile.shared.u32 [%r1], %r4;"
     "shr.u32 %r5, %r5, 1; setp.ne.u32 %p1, %r5, 0; @%p1 bra level; setp.eq.u32 %p0, %thread, 0; @%p0 st.global.u32 [%data], %r4;",
     1, 64, "\"two-warps\"", 0},
    {"a racing volatile read that is stored", WHO "@%p0 st.volatile.global.u32 [%data+4], 1; @%p0 ret;"
     "ld.volatile.global.u32 %r1, [%data+4]; st.global.u32 [%data+8], %r1; st.global.u32 [%data+8], 0;", 2, 1, ERROR, 0},
    {"a flag that is stored as it is waited for", WHO "@%p0 st.volatile.global.u32 [%data+4], 5; @%p0 ret;"
     "wait: ld.volatile.global.u32 %r1, [%data+4]; st.global.u32 [%data], %r1; setp.eq.u32 %p1, %r1, 0; @%p1 bra wait;",
     2, 1, CLEAN, 5},
    {"a fault does not hide a race", "setp.eq.u32 %p0, %block, 3; mov.u64 %rd1, 0; @%p0 st.global.u32 [%rd1], 1;"
     "\nst.global.u32 [%data], %block;", 4, 1, ERROR, 0},
};
// clang-format on

START_TEST(the_verdict_does_not_depend_on_the_seed) {
    const Case *test = &CASES[_i];
    for (int seed = 0; seed < SEEDS; seed++) {
        SimOptions options = {.seed = seed, .schedule = seed < SCHEDULE_COUNT ? seed : 0};
        const PtxOutcome *outcome = run_ptx((PtxRun){.body = test->body,
                                                     .blocks = test->blocks,
                                                     .threads = test->threads,
                                                     .options = options});
        ck_assert_msg(reports(outcome, test->expected), "%s, seed %d: %.900s", test->name, seed,
                      outcome->report);
        if (test->first_word)
            ck_assert_msg(outcome->data[0] == test->first_word, "%s, seed %d: %u", test->name, seed,
                          outcome->data[0]);
    }
}
END_TEST

// More blocks than can be resident, so the backward run never ends.
START_TEST(blocks_may_wait_for_earlier_ones) {
    const char *body =
        TICKET "mov.u32 %r4, %block;" WAIT_FOR("%r4") "membar.gl;" COUNT "membar.gl;" SERVE_NEXT;
    const PtxOutcome *outcome = run_ptx(
        (PtxRun){.body = body, .blocks = 40, .threads = 1, .options = {.multiprocessors = 1}});
    ck_assert_msg(reports(outcome, CLEAN), "%.900s", outcome->report);
    ck_assert_int_eq(outcome->status, DEVICE_OK);
    ck_assert_uint_eq(outcome->data[0], 40);
}
END_TEST

START_TEST(other_orders_are_not_counted) {
    const char *body = LOCK "membar.gl;" COUNT "membar.gl;" UNLOCK;
    const PtxOutcome *outcome = run_ptx((PtxRun){.body = body, .blocks = 3, .threads = 1});
    ck_assert_msg(reports(outcome, "\"global_atomics\":6,"), "%.2000s", outcome->report);
}
END_TEST

int main(void) {
    TCase *tests = tcase_create("ordering");
    tcase_add_loop_test(tests, the_verdict_does_not_depend_on_the_seed, 0, COUNT_OF(CASES));
    tcase_add_test(tests, blocks_may_wait_for_earlier_ones);
    tcase_add_test(tests, other_orders_are_not_counted);
    return run_suite("ordering", tests);
}
