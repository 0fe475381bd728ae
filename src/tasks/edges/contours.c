#include "tasks/edges/contours.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/colour.h"
#include "image/filter.h"
#include "image/resize.h"

#include <string.h>

static const Layer LAYERS[] = {
    {16, 16, ENTRY_SAME, 0},    {16, 16, ENTRY_SAME, 0},    /* 2 pixels a cell */
    {16, 32, ENTRY_HALVED, 0},  {32, 32, ENTRY_SAME, 0},    /* 4 */
    {32, 48, ENTRY_HALVED, 0},  {48, 48, ENTRY_SAME, 0},    /* 8 */
    {48, 48, ENTRY_HALVED, 0},  {48, 48, ENTRY_SAME, 0},    /* 16 */
    {48, 48, ENTRY_SAME, 0},    {48, 32, ENTRY_DOUBLED, 5}, /* 16, 8 */
    {32, 16, ENTRY_DOUBLED, 3}, {16, 16, ENTRY_DOUBLED, 1}, /* 4, 2 */
    {16, 16, ENTRY_SAME, 0},
};

Network contour_network(void) {
    return (Network){COUNT_OF(LAYERS), LAYERS, NULL};
}

/* A root of the gradient's size, so that faint edges count beside strong ones. */
KERNEL static void measure_contrast(ColourPlanes colour, Plane contrast) {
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
#pragma omp simd
        for (int x = 0; x < width; x++)
            out[x] = 0.5F * sqrtf(sqrtf(out[x] + 4)) - 1.5F;
    }
}

Tensor contour_input(Image photo, Arena *arena) {
    Tensor input = tensor_new((int)round_up(photo.width, CONTOUR_BLOCK) / 2,
                              (int)round_up(photo.height, CONTOUR_BLOCK) / 2, LANES, arena);
    ArenaMark mark = arena_mark(arena);
    ColourPlanes colour = image_ycbcr(photo, arena);
    Plane contrast = plane_new(arena, photo.width, photo.height);
    measure_contrast(colour, contrast);
    for (int y = 0; y < 2 * input.height; y++) {
        size_t row = (size_t)MIN(y, photo.height - 1) * photo.width;
        for (int x = 0; x < 2 * input.width; x++) {
            size_t pixel = row + MIN(x, photo.width - 1);
            float *out = tensor_cell(input, x / 2, y / 2) + (ptrdiff_t)4 * (y % 2 * 2 + x % 2);
            out[0] = (colour.channel[0].values[pixel] - 112) * (1.0F / 48);
            out[1] = (colour.channel[1].values[pixel] - 128) * (1.0F / 16);
            out[2] = (colour.channel[2].values[pixel] - 128) * (1.0F / 16);
            out[3] = contrast.values[pixel];
        }
    }
    arena_rewind(arena, mark);
    return input;
}

static Tensor look(const Network *network, Image photo, Arena *arena) {
    Activations activations;
    return network_forward(network, contour_input(photo, arena), &activations, arena);
}

static Plane probabilities(Tensor cells, Tensor mirrored, int channel, Image photo, Arena *arena) {
    Plane plane = plane_new(arena, photo.width, photo.height);
#pragma omp parallel for
    for (int y = 0; y < photo.height; y++)
        for (int x = 0; x < photo.width; x++) {
            float sum = contour_pixel(cells, x, y)[channel] +
                        contour_pixel(mirrored, photo.width - 1 - x, y)[channel];
            plane.values[(size_t)y * photo.width + x] = 1 / (1 + expf(fminf(-0.5F * sum, 30)));
        }
    return plane;
}

Contours find_contours(const Network *network, Image photo, Arena *arena) {
    /* The mirror image gives a second opinion. */
    Tensor cells = look(network, photo, arena);
    Tensor mirrored = look(network, image_mirror(photo, arena), arena);
    /* Smoothing removes the pattern of the cells, which would steer the watershed. */
    static const float TAPS[3] = {0.25F, 0.5F, 0.25F};
    Plane on_boundary = probabilities(cells, mirrored, CHANNEL_ON_BOUNDARY, photo, arena);
    return (Contours){plane_filter(on_boundary, TAPS, TAPS, 1, arena),
                      probabilities(cells, mirrored, CHANNEL_NEAR_BOUNDARY, photo, arena), cells};
}
