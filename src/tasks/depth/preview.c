#include "tasks/depth/preview.h"

#include "base/logarithm.h"
#include "base/numeric.h"
#include "image/draw.h"
#include "image/resize.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANGE_PIXELS = 64 * 48, LEAST_WIDTH = 160, SHADES = 256, LEGEND_HEIGHT = 20 };

static const Rgb SKY = {200, 228, 250}, UNKNOWN = {128, 128, 128};
static const Rgb PAPER = {255, 255, 255}, INK = {0, 0, 0};

static int compare_floats(const void *a, const void *b) {
    return COMPARE(*(const float *)a, *(const float *)b);
}

DepthRange depth_range(const Plane *maps, int count, Arena *arena) {
    const float least_span = 0.4f; /* so that a wall seen head on is not drawn as a landscape */
    LIST(float) depths = {0};
    for (int map = 0; map < count; map++) {
        Size size = size_within(maps[map].width, maps[map].height, RANGE_PIXELS);
        Plane few = plane_resize_nearest(maps[map], size.width, size.height, arena);
        for (size_t i = 0; i < PIXELS(few); i++)
            if (few.values[i] > 0 && few.values[i] < INFINITY)
                PUSH(arena, depths, few.values[i]);
    }
    if (!depths.count)
        return (DepthRange){0, logf(1000)};
    qsort(depths.items, depths.count, sizeof *depths.items, compare_floats);
    size_t outliers = depths.count / 200;
    float near = logf(depths.items[outliers]),
          far = logf(depths.items[depths.count - 1 - outliers]);
    float margin = MAX(least_span - (far - near), 0) / 2;
    return (DepthRange){near - margin, far + margin};
}

/* Labels the roundest numbers first, and leaves out any that would touch another. */
static void draw_ticks(Image image, int top, int zoom, DepthRange range, Arena *arena) {
    static const double ROUNDEST[] = {1, 5, 2, 3, 7, 1.5, 4, 6, 8, 2.5, 1.2, 9, 3.5};
    bool *taken = NEW_ZERO(arena, bool, image.width);
    for (size_t i = 0; i < COUNT_OF(ROUNDEST); i++) {
        for (int decade = -3; decade <= 5; decade++) {
            double metres = ROUNDEST[i] * pow(10, decade);
            double place = (log(metres) - range.near) / (range.far - range.near);
            if (place < 0 || place > 1)
                continue;
            char text[24];
            snprintf(text, sizeof text, metres < 1000 ? "%g m" : "%g km",
                     metres < 1000 ? metres : metres / 1000);
            int x = (int)(place * (image.width - zoom)), gap = GLYPH_WIDTH * zoom;
            int width = (int)strlen(text) * gap,
                left = CLAMP(x - width / 2, 1, image.width - width);
            int from = MAX(left - gap, 0), to = MIN(left + width + gap, image.width);
            if (memchr(taken + from, true, to - from))
                continue;
            memset(taken + from, true, to - from);
            draw_box(image, x, top, zoom, 2 * zoom, INK);
            draw_label(image, left, top + 3 * zoom, text, zoom, INK);
        }
    }
}

Image depth_preview(Plane depth, DepthRange range, Arena *arena) {
    Size size = size_within(depth.width, depth.height, PREVIEW_PIXELS * 7 / 8);
    int width = MAX(size.width, LEAST_WIDTH), zoom = width >= 480 ? 2 : 1;
    Image image = image_filled(arena, width, size.height + LEGEND_HEIGHT * zoom, PAPER);
    depth = plane_resize_nearest(depth, size.width, size.height, arena);
    Rgb shades[SHADES];
    for (int i = 0; i < SHADES; i++)
        shades[i] = colour_ramp((float)i / (SHADES - 1));
    float per_shade = SHADES / (range.far - range.near);
    for (int y = 0; y < size.height; y++) {
        uint8_t *row = image.rgb + 3 * ((size_t)y * width + (width - size.width) / 2);
        for (int x = 0; x < size.width; x++) {
            float metres = depth.values[(size_t)y * size.width + x];
            Rgb colour = metres == INFINITY ? SKY : UNKNOWN;
            if (metres > 0 && metres < INFINITY) {
                int shade = (int)((quick_log(metres) - range.near) * per_shade);
                colour = shades[CLAMP(shade, 0, SHADES - 1)];
            }
            memcpy(row + 3 * x, &colour, 3);
        }
    }
    for (int x = 0; x < width; x++)
        draw_box(image, x, size.height + 2 * zoom, 1, 6 * zoom, shades[(size_t)x * SHADES / width]);
    draw_ticks(image, size.height + 8 * zoom, zoom, range, arena);
    return image;
}
