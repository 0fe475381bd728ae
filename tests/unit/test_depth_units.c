/* The judgement of units, on made-up models that are as good as a real one, and no better. */
#include "tasks/depth/units.h"
#include "unit.h"

enum { WIDTH = 24, HEIGHT = 18, MOST_MAPS = 16 };

/* A floor that recedes toward the top, times `factor`; or its disparity. */
static Plane floor_map(int zoom, double factor, bool inverse, double noise, Random *random,
                       Arena *arena) {
    Plane map = plane_new(arena, zoom * WIDTH, zoom * HEIGHT);
    for (size_t i = 0; i < PIXELS(map); i++) {
        size_t row = i / map.width / zoom;
        double metres = 30 / (5.0 + (double)row) * exp(noise * random_normal(random));
        map.values[i] = (float)(factor * (inverse ? 1 / metres : metres));
    }
    return map;
}

static void test_maps_of_two_sizes_are_compared_where_both_are_known(void **state) {
    Random random = {1};
    Plane truth = floor_map(1, 8, false, 0, &random, *state),
          guess = floor_map(2, 1, false, 0, &random, *state);
    for (size_t i = 0; i < PIXELS(truth); i += 2)
        truth.values[i] = 0;
    for (int i = 0; i < 4 * guess.width; i++)
        guess.values[i] = INFINITY;
    DepthComparison found = depth_compare(truth, guess, *state);
    assert_near(found.excess, 3, 1e-5);
    assert_near(found.correlation, 1, 1e-5);
    assert_near(depth_compare(floor_map(1, 1, true, 0, &random, *state), guess, *state).correlation,
                -1, 1e-5);
    for (size_t i = 0; i < PIXELS(truth); i++)
        truth.values[i] = 2;
    assert_true(isnan(depth_compare(truth, guess, *state).correlation));
    memset(truth.values, 0, PIXELS(truth) * sizeof(float));
    assert_true(isnan(depth_compare(truth, guess, *state).excess));
}

/* The first `wrong` truths are off by `factor`. The model is within 1.5, or for one in eight 3. */
static void draw_set(DepthComparison *set, size_t count, size_t wrong, double factor, bool inverse,
                     Random *random, Arena *arena) {
    arena_reset(arena);
    for (size_t i = 0; i < count; i++) {
        double miss = pow(random_below(random, 8) ? 1.5 : 3, random_between(random, -1, 1));
        Plane truth = floor_map(1, i < wrong ? factor : 1, inverse && i < wrong, 0, random, arena);
        set[i] = depth_compare(truth, floor_map(1, miss, false, 0.2, random, arena), arena);
    }
}

static void test_honest_sets_of_any_size_pass(void **state) {
    Random random = {2};
    DepthComparison set[MOST_MAPS];
    for (size_t trial = 0; trial < 320; trial++) {
        size_t count = 1 + trial % MOST_MAPS;
        draw_set(set, count, count / 4, 1, trial % 2, &random, *state);
        assert_int_equal(evidence_of_inversion(set, count).count, 0);
        draw_set(set, count, 0, 1, false, &random, *state);
        assert_int_equal(evidence_of_wrong_unit(set, count, *state).count, 0);
    }
}

static void test_wrong_units_are_found_and_named(void **state) {
    static const struct {
        size_t count, wrong;
        double scale;
        const char *option;
    } CASES[] = {{16, 16, 256, "256"}, {16, 16, 5000, "5000"}, {16, 10, 5000, "5000"},
                 {16, 16, 100, "cm"},  {1, 1, 1, "m"},         {16, 1, 1, "m"}};
    Random random = {3};
    DepthComparison set[MOST_MAPS];
    for (size_t trial = 0; trial < 20 * COUNT_OF(CASES); trial++) {
        size_t i = trial % COUNT_OF(CASES);
        draw_set(set, CASES[i].count, CASES[i].wrong, CASES[i].scale / 1000, false, &random,
                 *state);
        Evidence evidence = evidence_of_wrong_unit(set, CASES[i].count, *state);
        assert_true(evidence.count > 0 && evidence.example < CASES[i].wrong);
        const char *option;
        likely_unit(1000, set[evidence.example].excess, true, *state, &option);
        assert_string_equal(option, CASES[i].option);
    }
}

static void test_one_map_must_be_nearly_as_far_off_as_a_real_unit(void **state) {
    static const struct {
        float factor;
        size_t count;
    } CASES[] = {{3.6f, 0}, {4.5f, 1}, {1 / 2.3f, 0}, {1 / 2.8f, 1}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        DepthComparison map = {log2f(CASES[i].factor), 1};
        assert_int_equal(evidence_of_wrong_unit(&map, 1, *state).count, CASES[i].count);
    }
}

static void test_the_unit_is_named_though_the_model_is_far_off(void **state) {
    const char *option;
    likely_unit(1, log2f(3.6f * 1000), false, *state, &option);
    assert_string_equal(option, "mm");
    assert_non_null(strstr(likely_unit(1000, log2f(3.6f * 5), true, *state, &option), "TUM"));
    likely_unit(1, log2f(3.3f), false, *state, &option);
    assert_string_equal(option, "UNIT"); /* never the one that it was read in */
}

static void test_disparities_are_found(void **state) {
    Random random = {4};
    DepthComparison set[MOST_MAPS];
    for (size_t count = 1; count <= MOST_MAPS; count++) {
        draw_set(set, count, count, 50, true, &random, *state);
        assert_int_equal(evidence_of_inversion(set, count).count, count);
    }
}

static double factor_over_set(const double *metres, size_t count, size_t declared, double asked) {
    LevelCounts counts = {0};
    for (size_t i = 0; i < count; i++)
        levels_add(&counts, (float)log2(metres[i]), i < declared);
    return exp2f(excess_over_set(&counts, (float)log2(asked)));
}

static void test_only_a_wide_gap_sets_a_map_apart(void **state) {
    (void)state;
    assert_near(factor_over_set((double[]){2, 3, 4, 3000}, 4, 0, 3000), 1000, 250);
    assert_near(factor_over_set((double[]){2, 3, 4, 0.003}, 4, 0, 0.003), 0.001, 0.00025);
    /* The majority may be wrong. */
    assert_near(factor_over_set((double[]){3, 2000, 3000, 4000}, 4, 0, 3), 1, 0);
    assert_near(factor_over_set((double[]){3, 2000, 3000, 4000}, 4, 0, 3000), 1000, 250);
    /* A drone's declared maps outrank what is usual. */
    assert_near(factor_over_set((double[]){900, 1000, 1}, 3, 2, 1), 0.001, 0.00025);
    /* Table tops beside a street; rooms, streets and mountains. */
    assert_near(factor_over_set((double[]){0.5, 0.6, 20}, 3, 0, 0.5), 1, 0);
    assert_near(factor_over_set((double[]){2, 2, 3, 3, 20, 150, 2000}, 7, 0, 2000), 1, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(test_maps_of_two_sizes_are_compared_where_both_are_known),
        ARENA_TEST(test_honest_sets_of_any_size_pass),
        ARENA_TEST(test_wrong_units_are_found_and_named),
        ARENA_TEST(test_one_map_must_be_nearly_as_far_off_as_a_real_unit),
        ARENA_TEST(test_the_unit_is_named_though_the_model_is_far_off),
        ARENA_TEST(test_disparities_are_found),
        ARENA_TEST(test_only_a_wide_gap_sets_a_map_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
