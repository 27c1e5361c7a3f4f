// A long input's row sums are checked by a short cut, which must miss no wrong row.
#include "base/containers.h"
#include "call.h"
#include "problem/answer.h"
#include "support/suite.h"

enum { WHOLE_ROWS = 2 * INPUT_TILE + 5, N = WHOLE_ROWS * REDUCELAB_TILE_COLUMNS + 7 };
static const size_t SPOILED_ROWS[] = {0, INPUT_TILE - 1, INPUT_TILE, WHOLE_ROWS - 1, WHOLE_ROWS};

static Input input;
static float sums[WHOLE_ROWS + REDUCELAB_TILE_ROWS];

static void add_up_rows(void) {
    input_generate(&input, &(InputSpec){{ELEMENT_FLOAT, REDUCE_SUM, SHAPE_ROWS}, N, .seed = 1});
    for (size_t i = 0; i < N; i++)
        sums[i / REDUCELAB_TILE_COLUMNS] +=
            (float)((double)input.tile[i % INPUT_TILE] * input.unit);
}

START_TEST(right_sums_pass) {
    ck_assert(answer_check(&input, sums).correct);
}

START_TEST(one_wrong_row_is_found) {
    sums[SPOILED_ROWS[_i]]++;
    Verdict verdict = answer_check(&input, sums);
    sums[SPOILED_ROWS[_i]]--;
    ck_assert_uint_eq(verdict.wrong_count, 1);
    ck_assert_uint_eq(verdict.index, SPOILED_ROWS[_i]);
}

int main(void) {
    TCase *tests = tcase_create("rows");
    tcase_add_unchecked_fixture(tests, add_up_rows, NULL);
    tcase_add_test(tests, right_sums_pass);
    tcase_add_loop_test(tests, one_wrong_row_is_found, 0, COUNT_OF(SPOILED_ROWS));
    return run_suite("long row sums", tests);
}
