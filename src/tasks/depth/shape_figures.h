/* The figures of a depth map that do not depend on its scale. */
#pragma once

#include "image/image.h"

/* Two maps of one size, whose rows are `stride` apart. Some truth counts. */
typedef struct {
    const float *truths, *guesses;
    int width, height;
    size_t stride;
    float cap;         /* of guesses */
    float truth_limit; /* only truths above 0 and below this count */
} MapPair;

/* The share of ln(guess / truth) that lies within ln(1.25) of its median. It reorders them. */
double aligned_share(float *log_ratios, size_t count, Arena *scratch);

/* That share, of the pixels that count. */
double aligned_delta1(const MapPair *maps, Arena *scratch);

/* The F measure of the jumps of over 5% between neighbouring pixels, matched within two pixels. */
double jump_f1(const MapPair *maps, Arena *scratch);
