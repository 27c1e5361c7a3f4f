// Replays every input kept in fuzz/found. A fault ends the test's process, and
// `make test-sanitizers` also shows those that would pass silently.
#include <check.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz/targets.h"
#include "suites/support/suite.h"

enum { LONGEST_INPUT = 1 << 16 };

static glob_t inputs;

START_TEST(is_refused_or_run_without_a_fault) {
    static uint8_t buffer[LONGEST_INPUT];
    const char *path = inputs.gl_pathv[_i];
    FILE *file = fopen(path, "rb");
    ck_assert_ptr_nonnull(file);
    size_t size = fread(buffer, 1, sizeof buffer, file);
    fclose(file);
    // An exact copy, so that reading past the end shows.
    uint8_t *data = memcpy(malloc(size ? size : 1), buffer, size);
    ck_assert_int_eq((strstr(path, "/ptx/") ? fuzz_ptx : fuzz_messages)(data, size), 0);
    free(data);
}
END_TEST

int main(void) {
    if (glob("grader/tests/native/fuzz/found/*/*", 0, NULL, &inputs) != 0) {
        fputs("run this from the top of the repository\n", stderr);
        return EXIT_FAILURE;
    }
    TCase *tests = tcase_create("replay");
    tcase_add_loop_test(tests, is_refused_or_run_without_a_fault, 0, (int)inputs.gl_pathc);
    return run_suite("fuzz findings", tests);
}
