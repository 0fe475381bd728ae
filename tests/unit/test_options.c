#include "unit.h"

#include "cli/options.h"

static void durations_follow_slurm_but_a_bare_number_is_seconds(void **state) {
    static const struct {
        const char *text;
        double seconds; /* 0: refused */
    } CASES[] = {{"90", 90},       {"0.5", 0.5},      {"2:30", 150},      {"2:00:00", 7200},
                 {"1-12", 129600}, {"1-0:30", 88200}, {"1-0:0:5", 86405}, {"", 0},
                 {"0", 0},         {"-5", 0},         {"2h", 0},          {"1:2:3:4", 0},
                 {"1:", 0},        {"1-2-3", 0}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        double seconds = 0;
        Error error;
        assert_int_equal(option_parse_duration(CASES[i].text, &seconds, *state, &error),
                         CASES[i].seconds > 0);
        assert_near(seconds, CASES[i].seconds, 0);
    }
}

static void sizes_are_binary(void **state) {
    static const struct {
        const char *text;
        size_t bytes; /* 0: refused */
    } CASES[] = {{"512", 512},
                 {"2k", 2048},
                 {"500M", 500 << 20},
                 {"1.5GiB", 3U << 29},
                 {"1 gb", 1 << 30},
                 {"", 0},
                 {"G", 0},
                 {"-1G", 0},
                 {"1X", 0},
                 {"nan", 0}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        size_t bytes = 0;
        Error error;
        assert_int_equal(option_parse_size(CASES[i].text, &bytes, *state, &error),
                         CASES[i].bytes > 0);
        assert_int_equal(bytes, CASES[i].bytes);
    }
}

typedef struct {
    double rate;
    int colour;
} Settings;

static uint64_t fingerprint_of(const char *line, Arena *arena) {
    static const Option OPTIONS[] = {
        {"rate", "R", "", OPTION_REAL, offsetof(Settings, rate), 0, 9, .letter = 'r'},
        {"colour", "red|reddish", "", OPTION_CHOICE, .offset = offsetof(Settings, colour)},
        {0}};
    LIST(char *) words = {0};
    for (char *rest = arena_printf(arena, "program %s", line); rest;)
        PUSH(arena, words, strsep(&rest, " "));
    OptionGroup group = {NULL, OPTIONS, &(Settings){0}};
    Arguments arguments;
    Error error;
    assert_true(options_parse(&(Command){.groups = &group, .group_count = 1}, (int)words.count,
                              words.items, arena, &arguments, &error));
    return options_fingerprint(&group, &arguments);
}

static void a_fingerprint_follows_values_not_spelling(void **state) {
    uint64_t plain = fingerprint_of("--rate 1 --colour reddish", *state);
    assert_int_equal(plain, fingerprint_of("word --colour=reddish -r1.0 -- --rate", *state));
    assert_int_not_equal(plain, fingerprint_of("--rate 1 --colour red", *state));
    assert_int_not_equal(plain, fingerprint_of("--rate 2 --colour reddish", *state));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(durations_follow_slurm_but_a_bare_number_is_seconds),
        ARENA_TEST(sizes_are_binary),
        ARENA_TEST(a_fingerprint_follows_values_not_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
