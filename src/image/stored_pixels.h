/* From the samples that a decoder gives to a photograph, alike for every format. */
#pragma once

#include "image/cutout.h"

typedef struct {
    int width, height;
    int channels;       /* grey, grey and alpha, RGB or RGBA */
    int sample_bytes;   /* 1, or 2 with the high byte first */
    bool premultiplied; /* by alpha */
    uint8_t *samples;   /* without padding */
} StoredPixels;

static inline size_t stored_row_bytes(StoredPixels pixels) {
    return (size_t)pixels.width * pixels.channels * pixels.sample_bytes;
}

/* Changes the samples, and `photo` may point into them. */
bool stored_pixels_photo(StoredPixels pixels, Arena *arena, Cutout *photo, Error *error);
