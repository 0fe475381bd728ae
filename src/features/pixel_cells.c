#include "features/pixel_cells.h"

#include "base/numeric.h"
#include "image/colour.h"

#include <string.h>

KERNEL static void square_gradient(ColourPlanes colour, Plane contrast) {
    static const float WEIGHTS[3] = {1, 4, 4};
    int width = contrast.width;
    for (int y = 0; y < contrast.height; y++) {
        float *out = contrast.values + (size_t)y * width;
        memset(out, 0, width * sizeof *out);
        for (int channel = 0; channel < 3; channel++) {
            const float *row = colour.channel[channel].values + (size_t)y * width;
            const float *above = y ? row - width : row;
            const float *below = y + 1 < contrast.height ? row + width : row;
#pragma omp simd
            for (int x = 1; x < width - 1; x++) {
                float across = row[x + 1] - row[x - 1], down = below[x] - above[x];
                out[x] += WEIGHTS[channel] * (across * across + down * down);
            }
        }
    }
}

/* Differences count for more in the dark, as they do to the eye. All come out near unit size. */
KERNEL static void standardise(ColourPlanes colour, Plane contrast) {
    float *luma = colour.channel[0].values, *blue = colour.channel[1].values;
    float *red = colour.channel[2].values;
    size_t count = PIXELS(contrast);
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float root = sqrtf(luma[i] + 6), gain = 10 / root;
        luma[i] = 0.4F * (root - 10);
        blue[i] = gain * (blue[i] - 128) / 16;
        red[i] = gain * (red[i] - 128) / 16;
        /* A root of the gradient's size, so that faint edges count beside strong ones. */
        contrast.values[i] = 0.5F * sqrtf(gain * sqrtf(contrast.values[i] + 4)) - 1.5F;
    }
}

Tensor cells_over(Image photo, Arena *arena) {
    return tensor_unset((int)round_up(photo.width, CONTOUR_BLOCK) / 2,
                        (int)round_up(photo.height, CONTOUR_BLOCK) / 2, LANES, arena);
}

Tensor contour_input(Image photo, Arena *arena) {
    Tensor input = cells_over(photo, arena);
    ArenaMark mark = arena_mark(arena);
    ColourPlanes colour = image_ycbcr(photo, arena);
    Plane contrast = plane_new(arena, photo.width, photo.height);
    square_gradient(colour, contrast);
    standardise(colour, contrast);
    for (int y = 0; y < 2 * input.height; y++) {
        size_t row = (size_t)MIN(y, photo.height - 1) * photo.width;
        for (int x = 0; x < 2 * input.width; x++) {
            size_t pixel = row + MIN(x, photo.width - 1);
            float *out = contour_pixel(input, x, y);
            for (ptrdiff_t channel = 0; channel < 3; channel++)
                out[4 * channel] = colour.channel[channel].values[pixel];
            out[12] = contrast.values[pixel];
        }
    }
    arena_rewind(arena, mark);
    return input;
}

Plane contour_channel(Tensor cells, int channel, int width, int height, Arena *arena) {
    Plane plane = plane_new(arena, width, height);
    for (int y = 0; y < height; y++) {
        const float *from = contour_pixel(cells, 0, y) + channel;
        float *row = plane.values + (size_t)y * width;
        for (int x = 0; x + 1 < width; x += 2, from += cells.channels)
            memcpy(row + x, from, 2 * sizeof *row);
        if (width % 2)
            row[width - 1] = *from;
    }
    return plane;
}
