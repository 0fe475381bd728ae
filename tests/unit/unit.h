/* What every unit test includes. */
#pragma once

#include "base/arena.h"
#include "base/numeric.h"
#include "base/random.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#pragma push_macro("fail") /* cmocka has one too */
#undef fail
#include <cmocka.h>
#pragma pop_macro("fail")

#define assert_near(value, expected, tolerance)                                                    \
    do {                                                                                           \
        double got_ = (value), wanted_ = (expected);                                               \
        if (!(fabs(got_ - wanted_) <= (tolerance))) {                                              \
            print_error("%s is %.9g, not %.9g\n", #value, got_, wanted_);                          \
            _fail(__FILE__, __LINE__);                                                             \
        }                                                                                          \
    } while (0)

static inline int open_arena(void **state) {
    static Arena arena;
    *state = &arena;
    return 0;
}

static inline int close_arena(void **state) {
    arena_free(*state);
    return 0;
}

/* A test whose *state is an empty Arena. */
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, open_arena, close_arena)
