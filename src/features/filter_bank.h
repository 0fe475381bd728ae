/* The 17 filters of Saxena, Chung and Ng (2005), in YCbCr with replicated borders:
 *
 *     0-8    Laws' masks on Y: mask 3 * i + j has TAPS[i] down and TAPS[j] across, where TAPS are
 *            (1, 2, 1), (-1, 0, 1) and (-1, 2, -1)
 *     9, 10  the first of them on Cb and Cr
 *     11-16  Nevatia and Babu's 5x5 step masks on Y, at 0, 30, ... 150 degrees
 *
 * Responses are pooled over square cells as they are made, and never stored. The arena owns the
 * results. */
#pragma once

#include "image/image.h"

enum {
    FILTER_COUNT = 17,
    FILTER_ENERGIES = 2 * FILTER_COUNT,
    FILTER_BINS = 10,
    FILTER_HISTOGRAMS = FILTER_COUNT * FILTER_BINS,
};

/* The filter whose magnitudes on a mirrored image are filter f's. */
extern const int FILTER_MIRROR[FILTER_COUNT];

/* Planes of width x height cells, one after another. */
typedef struct {
    int width, height;
    /* Plane f is the mean of |response f|, and plane FILTER_COUNT + f that of its square. */
    float *energies;
    /* Plane FILTER_BINS * f + b is the share of filter f's magnitudes in bin b. Bins are even
     * steps for the three averages, and octaves for the rest. May be NULL. */
    float *histograms;
} FilterCells;

/* `cell` is 2, 4, 8 or 16 pixels, and divides the image's width and height. */
FilterCells filter_bank_pool(Image image, int cell, bool with_histograms, Arena *arena);
