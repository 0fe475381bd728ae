#include "unit.h"

#include "base/buffer.h"
#include "base/parallel.h"
#include "base/simd.h"

static void allocations_keep_their_bytes_across_rewinds(void **state) {
    Arena *arena = *state;
    Random random = {1};
    enum { KEPT = 200 };
    uint8_t *kept[KEPT];
    size_t sizes[KEPT];
    for (int i = 0; i < KEPT; i++) {
        sizes[i] = 1 + random_below(&random, 100000);
        kept[i] = memset(NEW(arena, uint8_t, sizes[i]), i, sizes[i]);
        assert_int_equal((uintptr_t)kept[i] % ARENA_ALIGNMENT, 0);
        ArenaMark mark = arena_mark(arena);
        size_t size = random_below(&random, 1000000);
        memset(NEW(arena, uint8_t, size), 255, size);
        arena_rewind(arena, mark);
    }
    for (int i = 0; i < KEPT; i++)
        assert_true(kept[i][0] == i && kept[i][sizes[i] - 1] == i);
}

static void a_reused_arena_does_not_grow(void **state) {
    Arena *arena = *state;
    Random random = {2};
    for (int image = 0; image < 300; image++) {
        for (int i = 0; i < 4; i++)
            *NEW(arena, char, 1 + random_below(&random, 1 << 20)) = 0;
        arena_reset(arena);
    }
    assert_true(arena->held < 16 << 20);
}

static void count_release(void *counter) {
    ++*(int *)counter;
}

static void deferred_releases_run_once(void **state) {
    Arena *arena = *state;
    int early = 0, late = 0;
    arena_defer(arena, count_release, &early);
    ArenaMark mark = arena_mark(arena);
    arena_defer(arena, count_release, &late);
    arena_rewind(arena, mark);
    assert_true(early == 0 && late == 1);
    arena_reset(arena);
    assert_true(early == 1 && late == 1);
}

static bool fail_from_40(void *context, size_t index, Arena *scratch, Error *error) {
    (void)context;
    if (index == 40)
        *NEW(scratch, double, SIZE_MAX / 4) = 0;
    return index < 40 || fail(error, "index %zu", index);
}

static void a_loop_reports_its_first_failure_even_of_memory(void **state) {
    (void)state;
    Error error;
    assert_true(parallel_for(40, fail_from_40, NULL, &error));
    assert_false(parallel_for(100, fail_from_40, NULL, &error));
    assert_string_equal(error.message, "out of memory");
}

static void buffers_and_lists_grow(void **state) {
    Buffer text = {.arena = *state};
    LIST(int) numbers = {0};
    for (int i = 0; i < 1000; i++) {
        buffer_printf(&text, "%03d", i);
        PUSH(*state, numbers, i);
    }
    assert_int_equal(strlen(text.data), 3000);
    assert_memory_equal(text.data + 3 * 512, "512513", 6);
    assert_true(numbers.count == 1000 && numbers.items[17] == 17 && numbers.items[999] == 999);
}

static void dot_agrees_with_a_plain_sum(void **state) {
    (void)state;
    Random random = {3};
    float a[100], b[100];
    double expected = 0;
    for (size_t count = 0; count < 100; count++) {
        assert_near(dot(a, b, count), expected, 1e-4);
        a[count] = (float)random_normal(&random);
        b[count] = (float)random_normal(&random);
        expected += (double)a[count] * b[count];
    }
}

static void random_bits_are_splitmix64(void **state) {
    (void)state;
    assert_true(random_bits(&(Random){0}) == 0xe220a8397b1dcdafU);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(allocations_keep_their_bytes_across_rewinds),
        ARENA_TEST(a_reused_arena_does_not_grow),
        ARENA_TEST(deferred_releases_run_once),
        ARENA_TEST(a_loop_reports_its_first_failure_even_of_memory),
        ARENA_TEST(buffers_and_lists_grow),
        ARENA_TEST(dot_agrees_with_a_plain_sum),
        ARENA_TEST(random_bits_are_splitmix64),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
