/* What the job relies on: the same bytes for any threads, order of samples or interruption. */
#include "interrupter.h"
#include "unit.h"

#include "learn/svm.h"

#include <omp.h>

enum { BLOCKS = 25, ROWS = 20, DIMS = 40 };

static Rows random_rows(bool reversed, Arena *arena) {
    RowBlock *blocks = NEW(arena, RowBlock, BLOCKS);
    for (int i = 0; i < BLOCKS; i++) {
        Random random = {i};
        float *features = NEW(arena, float, ROWS *DIMS), *targets = NEW(arena, float, ROWS);
        for (int j = 0; j < ROWS * DIMS; j++)
            features[j] = (float)random_normal(&random) + (j % DIMS ? features[j - 1] : 0);
        for (int row = 0; row < ROWS; row++)
            targets[row] =
                features[row * DIMS + 9] - features[row * DIMS + 7] > random_normal(&random);
        blocks[reversed ? BLOCKS - 1 - i : i] =
            (RowBlock){{i, i % FOLDS}, i ? ROWS : 0, features, targets, NULL};
    }
    return (Rows){blocks, BLOCKS, DIMS};
}

static bool train(Monitor *monitor, bool reversed, Arena *arena, Linear *model) {
    Team team = team_alone();
    team.monitor = monitor;
    Rows rows = random_rows(reversed, arena);
    SvmSettings settings = svm_defaults("test", (Split){TRAINING_FOLDS & ~1U, 1});
    settings.tolerance = 1e-3;
    ByteRows packed;
    SvmResult result;
    Error error;
    assert_true(byte_rows_pack(&team, &rows, NULL, NULL, arena, &packed, &error));
    if (!svm_binary(&team, &packed, &settings, arena, &result, &error))
        return false;
    *model =
        linear_rescaled(&result.model, result.calibration.slope, result.calibration.offset, arena);
    return true;
}

static void assert_same_model(const Linear *one, const Linear *other) {
    assert_memory_equal(one->weights, other->weights, DIMS * sizeof(float));
    assert_memory_equal(one->scale, other->scale, DIMS * sizeof(float));
    assert_memory_equal(one->bias, other->bias, sizeof(float));
}

static void threads_and_order_do_not_matter(void **state) {
    Linear one = {0}, other = {0};
    omp_set_num_threads(2);
    assert_true(train(NULL, false, *state, &one));
    omp_set_num_threads(1);
    assert_true(train(NULL, true, *state, &other));
    assert_same_model(&one, &other);
}

static void a_resumed_fit_gives_the_same_bytes(void **state) {
    Linear whole = {0}, resumed = {0};
    assert_true(train(NULL, false, *state, &whole));
    Interrupter keeper = {{.begin = restore, .tick = save_and_stop, .end = next_step},
                          .arena = *state};
    int stops = 0;
    for (; !train(&keeper.monitor, false, *state, &resumed); keeper.step = 0)
        stops++;
    assert_true(stops > keeper.step); /* so some came in the middle of a step */
    assert_same_model(&whole, &resumed);
}

static void a_saved_map_loads_only_at_its_shape(void **state) {
    Linear saved = {0}, loaded;
    Error error;
    assert_true(train(NULL, false, *state, &saved));
    Section section = model_file_new(*state);
    linear_save(&saved, section);
    assert_false(linear_load(section, DIMS + 1, 1, &loaded, &error));
    assert_false(linear_load(section, DIMS, 2, &loaded, &error));
    assert_true(linear_load(section, DIMS, 1, &loaded, &error));
    assert_same_model(&saved, &loaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(threads_and_order_do_not_matter),
        ARENA_TEST(a_resumed_fit_gives_the_same_bytes),
        ARENA_TEST(a_saved_map_loads_only_at_its_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
