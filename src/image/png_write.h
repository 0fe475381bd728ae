/* PNGs of rasters that are never held whole. codec.h has those of the usual rasters. */
#pragma once

#include "base/simd.h"
#include "image/image.h"

/* In a file's `Software` field, it marks a prediction, which a later one may replace. */
#define OUR_SOFTWARE "Strata"

typedef struct {
    int width, height;
    int cell; /* the bytes of a pixel: 1 and 2 are grey, high byte first, and 3 is RGB */
    /* Runs on many threads at once, and may be asked for a row twice. */
    void (*fill)(const void *context, size_t y, uint8_t *row);
    const void *context;
    const char *keyword, *text; /* optional */
    bool is_sparse;             /* thin lines, which a difference of rows would double */
    bool is_prediction;
} PngRows;

static INLINE void png_put_level(uint8_t *row, size_t x, int level) {
    row[2 * x] = (uint8_t)(level >> 8);
    row[2 * x + 1] = (uint8_t)level;
}

/* Makes the text what png_depth_scale reads. */
void png_set_depth_scale(PngRows *rows, double depth_scale, Arena *arena);

/* The bytes do not depend on the number of threads. */
Bytes png_from_rows(const PngRows *rows, Arena *arena);

/* One of our PNGs, as `is_prediction` would have made it. Any other file is returned as it is. */
Bytes png_as_prediction(Bytes file, Arena *arena);
bool png_is_prediction(Bytes file);
