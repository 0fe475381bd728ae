#include "unit.h"

#include "learn/team.h"
#include "tasks/tally.h"

#include <omp.h>
#include <stdlib.h>

/* One rank standing for many, each with the same samples. */
static void sum_of_copies(Team *team, int64_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_false(__builtin_mul_overflow(values[i], team->size, &values[i]));
}

static void extreme_terms(void *context, size_t sample, double *terms, Arena *scratch) {
    (void)context, (void)sample, (void)scratch;
    terms[0] = 0x1p38 - 0.25;
    terms[1] = -0x1p38 + 0.25;
    terms[2] = 1 - 0x1p-38;
    terms[3] = INFINITY;
}

static void sums_hold_ten_million_of_the_largest_terms(void **state) {
    (void)state;
    Team team = team_alone();
    team.size = 10000;
    team.sum = sum_of_copies;
    double totals[4];
    Error error;
    assert_true(team_sum_samples(&team, 1000, extreme_terms, NULL, totals, 4, &error));
    assert_near(totals[0] / 1e7, 0x1p38 - 0.25, 1e-3);
    assert_near(totals[1] / 1e7, -0x1p38 + 0.25, 1e-3);
    assert_near(totals[2] / 1e7, 1 - 0x1p-38, 1e-15);
    assert_near(totals[3] / 1e7, 0x1p38, 2);
}

static void listed_term(void *context, size_t sample, double *terms, Arena *scratch) {
    (void)scratch;
    terms[0] = ((const double *)context)[sample];
}

static void sums_do_not_depend_on_order_or_threads(void **state) {
    enum { COUNT = 2000 };
    Random random = {3};
    double *forward = NEW(*state, double, COUNT), *backward = NEW(*state, double, COUNT);
    long double exact = 0;
    for (int i = 0; i < COUNT; i++) {
        forward[i] = random_normal(&random) * exp(random_between(&random, -15, 15));
        exact += backward[COUNT - 1 - i] = forward[i];
    }
    Team team = team_alone();
    double first, second;
    Error error;
    omp_set_num_threads(1);
    assert_true(team_sum_samples(&team, COUNT, listed_term, forward, &first, 1, &error));
    omp_set_num_threads(3);
    assert_true(team_sum_samples(&team, COUNT, listed_term, backward, &second, 1, &error));
    assert_memory_equal(&first, &second, sizeof first);
    assert_near(first, (double)exact, 1e-7);
}

static int by_priority(const void *left, const void *right) {
    return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void a_sample_is_the_lowest_priorities(void **state) {
    Random random = {5};
    Team team = team_alone();
    for (int trial = 0; trial < 200; trial++) {
        size_t count = random_below(&random, 3000), limit = random_below(&random, 100), chosen;
        size_t shift = random_below(&random, 64); /* from spread out to nearly all alike */
        uint64_t *priorities = NEW(*state, uint64_t, count);
        Candidate *candidates = NEW(*state, Candidate, count);
        for (size_t i = 0; i < count; i++) {
            priorities[i] = (random_bits(&random) >> shift) ^ (trial % 2 ? UINT64_MAX : 0);
            candidates[i] = (Candidate){priorities[i], &priorities[i]};
        }
        const uint64_t *sample =
            team_sample(&team, candidates, count, sizeof *sample, limit, *state, &chosen);
        qsort(priorities, count, sizeof *priorities, by_priority);
        assert_int_equal(chosen, MIN(count, limit));
        assert_memory_equal(sample, priorities, chosen * sizeof *sample);
        arena_reset(*state);
    }
}

static void a_union_is_each_hash_once_in_order(void **state) {
    Random random = {6};
    Team team = team_alone();
    for (size_t count = 0; count < 3000; count += 1 + count / 3) {
        Hashes hashes = {0};
        for (size_t i = 0; i < count; i++)
            PUSH(*state, hashes, hash_mix(count, random_below(&random, count)));
        Hashes found = team_union(&team, hashes, *state);
        if (count)
            qsort(hashes.items, count, sizeof *hashes.items, by_priority);
        size_t distinct = 0;
        for (size_t i = 0; i < count; i++)
            if (!i || hashes.items[i] != hashes.items[i - 1])
                assert_int_equal(found.items[distinct++], hashes.items[i]);
        assert_int_equal(found.count, distinct);
    }
}

static void tallies_merge_by_name(void **state) {
    Tally total = {.arena = *state}, part = {.arena = *state};
    tally_observe(&total, "b", 1, 1);
    tally_observe(&part, "c", 9, 3);
    tally_observe(&part, "b", 5, 2);
    tally_cells(&part, "a", 3)[2] = 7;
    tally_merge(&total, &part);
    assert_near(tally_mean(&total, "b"), 2, 0);
    assert_near(tally_mean(&total, "c"), 3, 0);
    assert_near(tally_find(&total, "a")[2], 7, 0);
    assert_true(isnan(tally_mean(&total, "d")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(sums_hold_ten_million_of_the_largest_terms),
        ARENA_TEST(sums_do_not_depend_on_order_or_threads),
        ARENA_TEST(a_sample_is_the_lowest_priorities),
        ARENA_TEST(a_union_is_each_hash_once_in_order),
        ARENA_TEST(tallies_merge_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
