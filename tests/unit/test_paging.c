#include "unit.h"

#include "base/paging.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MEGABYTE = 1 << 20, SIZE = 96 * MEGABYTE + 4096, BUDGET = 16 * MEGABYTE };
enum { WORDS = SIZE / sizeof(uint64_t) };

static long peak_bytes(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss * 1024;
}

/* These loops know nothing of the budget. */
static bool loops_stay_within_the_budget(uint64_t *words) {
    long before = peak_bytes();
    size_t wrong = 0;
#pragma omp parallel for num_threads(3)
    for (size_t i = 0; i < WORDS; i++)
        words[i] = 3 * i;
#pragma omp parallel for num_threads(3) reduction(+ : wrong)
    for (size_t turn = 0; turn < 5000; turn++) {
        size_t i = hash_mix(1, turn) % WORDS;
        wrong += words[i] != 3 * i;
    }
    for (size_t i = 0; i < WORDS; i++)
        wrong += words[i] != 3 * i;
    return !wrong && peak_bytes() - before < 2L * BUDGET;
}

/* In a child, since cmocka sets a handler of its own around each test. */
static int status_of_child(bool crashes) {
    if (!fork()) {
        signal(SIGSEGV, SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        FILE *file = tmpfile();
        uint64_t *words =
            file && !ftruncate(fileno(file), SIZE) ? paging_map(fileno(file), SIZE) : NULL;
        if (!words || !paging_holds(words + WORDS - 1) || paging_holds(&file))
            _exit(1);
        paging_set_budget(BUDGET);
        if (crashes)
            paging_unmap(words);
        _exit(crashes ? (int)*(volatile uint64_t *)words : !loops_stay_within_the_budget(words));
    }
    int status = -1;
    wait(&status);
    return status;
}

static void any_loop_keeps_the_budget_and_the_data(void **state) {
    (void)state;
    assert_int_equal(status_of_child(false), 0);
}

static void a_real_fault_still_ends_the_program(void **state) {
    (void)state;
    assert_int_equal(WTERMSIG(status_of_child(true)), SIGSEGV);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_loop_keeps_the_budget_and_the_data),
        cmocka_unit_test(a_real_fault_still_ends_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
