/* Sums of the errors of predicted depths, over runs of pixels. */
#pragma once

#include <stddef.h>

typedef enum {
    ERROR_REL,
    ERROR_LOG10,
    ERROR_SQUARED,
    ERROR_DELTA1,
    ERROR_DELTA2,
    ERROR_DELTA3,
    ERROR_FALSE_SKY,
    ERROR_LOG_RATIO, /* ln(guess / truth), and its square */
    ERROR_LOG_SQUARED,
    ERROR_WITHIN_SIGMA,
    ERROR_PIXELS,
    ERROR_KINDS,
} ErrorKind;

/* Bins even in the logarithm of a quantity. Each is two cells: its pixels, and the sum of their
 * errors in log10. */
typedef struct {
    const char *name; /* in a tally */
    int count;
    float least, an_octave;
} ErrorBins;

extern const ErrorBins BY_DISTANCE, BY_SIGMA;

typedef struct {
    float cap;         /* of guesses */
    float truth_limit; /* only truths above 0 and below this count */
    double sums[ERROR_KINDS];
    double *by_distance, *by_sigma; /* the caller's cells; the second is NULL without sigmas */
} DepthErrors;

/* Guesses and sigmas are positive. */
void depth_errors_add(DepthErrors *errors, const float *truths, const float *guesses,
                      const float *sigmas, size_t count);
