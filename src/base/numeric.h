/* Small arithmetic that every folder uses. */
#pragma once

#include <math.h>
#include <stddef.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
/* -1, 0 or 1, as qsort wants. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline size_t round_up(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static inline double square(double value) {
    return value * value;
}

static inline double logistic(double log_odds) {
    return 1 / (1 + exp(-log_odds));
}
