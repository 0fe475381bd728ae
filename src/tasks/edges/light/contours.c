#include "tasks/edges/light/contours.h"

#include "base/decay.h"
#include "image/colour.h"
#include "image/filter.h"
#include "image/resize.h"
#include "model/graph.h"

#include <string.h>

/* clang-format off */
static const Layer LAYERS[] = {
    {16, 16, ENTRY_SAME, 0},                                                      /* cells of 2 */
    {16, 32, ENTRY_HALVED, 0},  {32, 32, ENTRY_SAME, 0},                          /* 4 */
    {32, 48, ENTRY_HALVED, 0},  {48, 48, ENTRY_SAME, 0},                          /* 8 */
    {48, 64, ENTRY_HALVED, 0},  {64, 64, ENTRY_SAME, 0}, {64, 48, ENTRY_SAME, 0}, /* 16 */
    {48, 48, ENTRY_DOUBLED, 4}, {48, 32, ENTRY_SAME, 0},                          /* 8 */
    {32, 32, ENTRY_DOUBLED, 2}, {32, 16, ENTRY_SAME, 0},                          /* 4 */
    {16, 16, ENTRY_DOUBLED, 0}, {16, 16, ENTRY_SAME, 0},                          /* 2 */
};
/* clang-format on */

Network contour_network(void) {
    return (Network){COUNT_OF(LAYERS), LAYERS, NULL};
}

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

static Tensor cells_over(Image photo, Arena *arena) {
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

/* The network looks several times, and the log odds are averaged. */
typedef struct {
    float scale;
    bool mirrored;
    float share;
} View;

static const View VIEWS[] = {{1, false, 0.36F}, {1, true, 0.36F}, {0.6F, false, 0.28F}};

static Tensor add_view(const Network *network, Image photo, View view, Contours *sums,
                       Arena *arena) {
    int width = (int)ceilf(view.scale * (float)photo.width);
    int height = (int)ceilf(view.scale * (float)photo.height);
    Image seen = image_resize(photo, width, height, arena);
    Tensor input = contour_input(view.mirrored ? image_mirror(seen, arena) : seen, arena);
    Tensor cells = unet_forward(network, input, arena);
    for (int near = 0; near < 2; near++) {
        Plane plane = contour_channel(cells, near ? CHANNEL_NEAR_BOUNDARY : CHANNEL_ON_BOUNDARY,
                                      width, height, arena);
        plane = plane_resize(view.mirrored ? plane_mirror(plane, arena) : plane, photo.width,
                             photo.height, arena);
        add_scaled((near ? sums->near_boundary : sums->on_boundary).values, plane.values,
                   view.share, PIXELS(photo));
    }
    return cells;
}

KERNEL static void to_probabilities(Plane plane) {
    size_t count = PIXELS(plane);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        plane.values[i] = quick_logistic(plane.values[i]);
}

Contours find_contours(const Network *network, Image photo, Arena *arena) {
    Contours contours = {
        .on_boundary = {photo.width, photo.height, NEW_ZERO(arena, float, PIXELS(photo))},
        .near_boundary = {photo.width, photo.height, NEW_ZERO(arena, float, PIXELS(photo))},
        .cells = cells_over(photo, arena)};
    for (size_t i = 0; i < COUNT_OF(VIEWS); i++) {
        ArenaMark mark = arena_mark(arena);
        Tensor cells = add_view(network, photo, VIEWS[i], &contours, arena);
        if (i == 0)
            memcpy(contours.cells.values, cells.values, tensor_size(cells) * sizeof(float));
        arena_rewind(arena, mark);
    }
    /* Smoothing removes the pattern of the cells, which would steer the watershed. */
    static const float TAPS[3] = {0.25F, 0.5F, 0.25F};
    to_probabilities(contours.on_boundary);
    to_probabilities(contours.near_boundary);
    contours.on_boundary = plane_filter(contours.on_boundary, TAPS, TAPS, 1, arena);
    return contours;
}
