#include "image/picture.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <string.h>

static int scaled(int pixel, int from, int to) {
    return (int)((2 * (int64_t)pixel + 1) * to / (2 * (int64_t)from));
}

bool picture_shows(const Picture *picture, double x, double y) {
    int column = CLAMP((int)lrint(x), 0, picture->frame.width - 1);
    int row = CLAMP((int)lrint(y), 0, picture->frame.height - 1);
    BytePlane visible = picture->visible;
    return column >= picture->left && column < picture->left + picture->width &&
           row >= picture->top && row < picture->top + picture->height &&
           (!visible.values ||
            visible
                .values[(size_t)scaled(row, picture->frame.height, visible.height) * visible.width +
                        scaled(column, picture->frame.width, visible.width)]);
}

/* Rounds inward, so that no pixel is part bar, but keeps one at least. */
static void scale_span(int from, int to, int *start, int *length) {
    int64_t end = (int64_t)(*start + *length) * to / from;
    *start = (int)MIN(((int64_t)*start * to + from - 1) / from, to - 1);
    *length = (int)MAX(end - *start, 1);
}

static Picture at_size(const Picture *picture, int width, int height) {
    Picture result = *picture;
    result.frame = (Size){width, height};
    scale_span(picture->frame.width, width, &result.left, &result.width);
    scale_span(picture->frame.height, height, &result.top, &result.height);
    return result;
}

static size_t row_start(const Picture *picture, int y) {
    return (size_t)(picture->top + y) * picture->frame.width + picture->left;
}

static void *cut(const Picture *picture, void *pixels, size_t cell, Arena *arena) {
    if (PIXELS(*picture) == PIXELS(picture->frame))
        return pixels;
    size_t row = picture->width * cell;
    char *inside = arena_alloc(arena, picture->height, row);
    for (int y = 0; y < picture->height; y++)
        memcpy(inside + y * row, (const char *)pixels + row_start(picture, y) * cell, row);
    return inside;
}

/* Overwrites the transparent pixels of a raster of the frame's size. */
static INLINE void hide(const Picture *picture, void *pixels, const void *outside, size_t cell,
                        Arena *arena) {
    BytePlane visible = picture->visible;
    Size frame = picture->frame;
    if (!visible.values)
        return;
    int *columns = NEW(arena, int, frame.width);
    for (int x = 0; x < frame.width; x++)
        columns[x] = scaled(x, frame.width, visible.width);
    for (int y = 0; y < frame.height; y++) {
        const uint8_t *row =
            visible.values + (size_t)scaled(y, frame.height, visible.height) * visible.width;
        for (int x = 0; x < frame.width; x++)
            if (!row[columns[x]])
                memcpy((char *)pixels + ((size_t)y * frame.width + x) * cell, outside, cell);
    }
}

static INLINE void *paste(const Picture *picture, const void *inside, const void *outside,
                          size_t cell, Arena *arena) {
    size_t row = picture->width * cell, count = PIXELS(picture->frame);
    char *pixels = arena_alloc(arena, count, cell);
    for (size_t i = 0; i < count; i++)
        memcpy(pixels + i * cell, outside, cell);
    for (int y = 0; y < picture->height; y++)
        memcpy(pixels + row_start(picture, y) * cell, (const char *)inside + y * row, row);
    return pixels;
}

Image image_inside(const Picture *picture, Image image, Arena *arena) {
    Picture part = at_size(picture, image.width, image.height);
    return (Image){part.width, part.height, cut(&part, image.rgb, 3, arena)};
}

LabelMap label_map_inside(const Picture *picture, LabelMap map, Arena *arena) {
    Picture part = at_size(picture, map.width, map.height);
    return (LabelMap){part.width, part.height, cut(&part, map.ids, sizeof *map.ids, arena)};
}

Plane plane_inside(const Picture *picture, Plane plane, Arena *arena) {
    Picture part = at_size(picture, plane.width, plane.height);
    float *values = NEW_COPY(arena, float, plane.values, PIXELS(plane));
    hide(&part, values, &(float){0}, sizeof *values, arena);
    return (Plane){part.width, part.height, cut(&part, values, sizeof *values, arena)};
}

Plane plane_framed(const Picture *picture, Plane plane, float outside, Arena *arena) {
    float *values = paste(picture, plane.values, &outside, sizeof outside, arena);
    hide(picture, values, &outside, sizeof outside, arena);
    return (Plane){picture->frame.width, picture->frame.height, values};
}

LabelMap label_map_framed(const Picture *picture, LabelMap map, int32_t outside, Arena *arena) {
    int32_t *ids = paste(picture, map.ids, &outside, sizeof outside, arena);
    hide(picture, ids, &outside, sizeof outside, arena);
    return (LabelMap){picture->frame.width, picture->frame.height, ids};
}

BytePlane lines_framed(const Picture *picture, BytePlane lines, Arena *arena) {
    return (BytePlane){picture->frame.width, picture->frame.height,
                       paste(picture, lines.values, &(uint8_t){0}, 1, arena)};
}
