#include "image/resize.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/bands.h"
#include "image/orient.h"
#include "kernels/kernels.h"

#include <string.h>

/* New pixel i is the sum over tap of weights[i * taps + tap] * old[first[i] + tap]. */
typedef struct {
    int size, taps;
    int *first;
    float *weights;
    Stretch stretch; /* the same for the kernel, where that can take it; else zeroed */
} Axis;

Size size_within(int width, int height, size_t pixels) {
    double area = (double)width * height;
    if (area <= (double)pixels)
        return (Size){width, height};
    double scale = sqrt((double)pixels / area);
    /* Where one side stops at 1, the other must give way. */
    double longest = MAX((double)pixels, 1);
    return (Size){(int)CLAMP(round(width * scale), 1, longest),
                  (int)CLAMP(round(height * scale), 1, longest)};
}

static Axis shrinking_axis(int from, int to, Arena *arena) {
    /* In units of 1 / to of an old pixel, all the edges are whole numbers. */
    Axis axis = {.size = to, .first = NEW(arena, int, to)};
    for (int64_t i = 0; i < to; i++)
        axis.taps = MAX(axis.taps, (int)(((i + 1) * from - 1) / to - i * from / to + 1));
    axis.weights = NEW(arena, float, (size_t)to *axis.taps);
    for (int64_t i = 0; i < to; i++) {
        axis.first[i] = MIN((int)(i * from / to), from - axis.taps);
        for (int tap = 0; tap < axis.taps; tap++) {
            int64_t old = axis.first[i] + tap;
            int64_t overlap = MIN((old + 1) * to, (i + 1) * from) - MAX(old * to, i * from);
            axis.weights[i * axis.taps + tap] = (float)MAX(overlap, 0) / (float)from;
        }
    }
    return axis;
}

static Axis axis_between(int from, int to, Arena *arena) {
    if (to <= from)
        return shrinking_axis(from, to, arena);
    Axis axis = {to, MIN(from, 2), NEW(arena, int, to),
                 .weights = NEW(arena, float, 2 * (size_t)to)};
    float *by_tap = NEW(arena, float, 2 * (size_t)to);
    for (int i = 0; i < to; i++) {
        double centre = CLAMP((i + 0.5) * from / to - 0.5, 0, from - 1);
        axis.first[i] = MIN((int)centre, from - axis.taps);
        for (int tap = 0; tap < axis.taps; tap++)
            axis.weights[i * axis.taps + tap] = by_tap[tap * to + i] =
                (float)(1 - fabs(axis.first[i] + tap - centre));
    }
    if (from > LANES)
        axis.stretch = (Stretch){from, to, axis.first, by_tap};
    return axis;
}

static INLINE void resample_line_with(const Axis *axis, int taps, const float *restrict line,
                                      float *restrict result) {
    for (ptrdiff_t x = 0; x < axis->size; x++) {
        float sum = 0;
        for (int tap = 0; tap < taps; tap++)
            sum += axis->weights[x * taps + tap] * line[axis->first[x] + tap];
        result[x] = sum;
    }
}

KERNEL static void resample_line(const Axis *axis, const float *line, float *result) {
    if (axis->stretch.to)
        kernels()->stretch(&axis->stretch, line, result);
    else if (axis->taps == 1 && axis->first[axis->size - 1] == axis->size - 1)
        memcpy(result, line, axis->size * sizeof *line);
    else if (axis->taps == 2)
        resample_line_with(axis, 2, line, result);
    else if (axis->taps == 3)
        resample_line_with(axis, 3, line, result);
    else
        resample_line_with(axis, axis->taps, line, result);
}

static void resample_across(Plane plane, Plane result, Arena *arena) {
    Axis axis = axis_between(plane.width, result.width, arena);
#pragma omp parallel for if (PIXELS(result) >= THREADED_PIXELS)
    for (int y = 0; y < plane.height; y++)
        resample_line(&axis, plane.values + (size_t)y * plane.width,
                      result.values + (size_t)y * result.width);
}

static void resample_down(Plane plane, Plane result, Arena *arena) {
    Axis axis = axis_between(plane.height, result.height, arena);
    RowStack rows = {plane.values, plane.width, plane.height};
#pragma omp parallel for if (PIXELS(result) >= THREADED_PIXELS)
    for (int y = 0; y < result.height; y++)
        rows_blend(rows, axis.first[y], axis.weights + (size_t)y * axis.taps, axis.taps,
                   plane.width, result.values + (size_t)y * plane.width);
}

void plane_resize_into(Plane plane, Plane result, Arena *arena) {
    int width = result.width, height = result.height;
    ArenaMark mark = arena_mark(arena);
    /* The pass across is the dearer, so it takes the fewer rows. */
    if (height < plane.height) {
        Plane between = plane_new(arena, plane.width, height);
        resample_down(plane, between, arena);
        resample_across(between, result, arena);
    } else {
        Plane between = plane_new(arena, width, plane.height);
        resample_across(plane, between, arena);
        resample_down(between, result, arena);
    }
    arena_rewind(arena, mark);
}

Plane plane_resize(Plane plane, int width, int height, Arena *arena) {
    if (plane.width == width && plane.height == height)
        return plane;
    Plane result = plane_new(arena, width, height);
    plane_resize_into(plane, result, arena);
    return result;
}

struct RowResizer {
    Plane plane;
    Axis across, down;
    int first;    /* of the old rows that are held, or -1 */
    float *lines; /* those rows, at the new width */
};

RowResizer *row_resizer_new(Plane plane, int width, int height, Arena *arena) {
    if (height < plane.height)
        plane = plane_resize(plane, width, height, arena);
    RowResizer resizer = {plane, axis_between(plane.width, width, arena),
                          axis_between(plane.height, height, arena), -1,
                          NEW(arena, float, 2 * (size_t)width)};
    return NEW_COPY(arena, RowResizer, &resizer, 1);
}

void resize_row(RowResizer *resizer, int y, float *row) {
    size_t width = resizer->across.size;
    int first = resizer->down.first[y], taps = resizer->down.taps;
    for (int tap = 0; tap < taps && first != resizer->first; tap++) {
        if (tap + 1 < taps && first && first == resizer->first + 1)
            memcpy(resizer->lines, resizer->lines + width, width * sizeof *row);
        else
            resample_line(&resizer->across,
                          resizer->plane.values + (size_t)(first + tap) * resizer->plane.width,
                          resizer->lines + tap * width);
    }
    resizer->first = first;
    rows_blend((RowStack){resizer->lines, width, taps}, 0, resizer->down.weights + (size_t)y * taps,
               taps, (int)width, row);
}

typedef float Pixel __attribute__((vector_size(4 * sizeof(float))));

/* Pixels are read and written four floats at a time, so both lines have one float to spare. */
static INLINE void resample_pixels(const Axis *axis, int taps, const float *restrict line,
                                   float *restrict result) {
    for (ptrdiff_t x = 0; x < axis->size; x++) {
        Pixel sum = {0.5f, 0.5f, 0.5f, 0.5f}, pixel;
        for (int tap = 0; tap < taps; tap++) {
            memcpy(&pixel, line + 3 * (ptrdiff_t)(axis->first[x] + tap), sizeof pixel);
            sum += axis->weights[x * taps + tap] * pixel;
        }
        memcpy(result + 3 * x, &sum, sizeof sum);
    }
}

KERNEL static void resample_image_row(Image image, const Axis *across, const Axis *down, int y,
                                      float *restrict line, uint8_t *restrict result) {
    size_t length = 3 * (size_t)image.width;
    memset(line, 0, (length + 1) * sizeof *line);
    for (int tap = 0; tap < down->taps; tap++) {
        const uint8_t *row = image.rgb + (size_t)(down->first[y] + tap) * length;
        float weight = down->weights[(size_t)y * down->taps + tap];
        for (size_t i = 0; i < length; i++)
            line[i] += weight * row[i];
    }
    float *narrow = line + length + 1;
    if (across->taps == 2)
        resample_pixels(across, 2, line, narrow);
    else if (across->taps == 3)
        resample_pixels(across, 3, line, narrow);
    else
        resample_pixels(across, across->taps, line, narrow);
    for (size_t i = 0; i < 3 * (size_t)across->size; i++)
        result[i] = (uint8_t)(int)MIN(narrow[i], 255.f);
}

Image image_resize(Image image, int width, int height, Arena *arena) {
    if (image.width == width && image.height == height)
        return image;
    Image result = image_new(arena, width, height);
    ArenaMark mark = arena_mark(arena);
    Axis across = axis_between(image.width, width, arena);
    Axis down = axis_between(image.height, height, arena);
    Bands bands = bands_of(height, MAX(PIXELS(image), PIXELS(result)));
    size_t room = round_up(3 * ((size_t)image.width + width) + 2, LANES);
    float *lines = NEW(arena, float, room *bands.count);
#pragma omp parallel for if (bands.count > 1)
    for (int band = 0; band < bands.count; band++)
        for (int y = band_start(bands, band); y < band_start(bands, band + 1); y++)
            resample_image_row(image, &across, &down, y, lines + band * room,
                               result.rgb + 3 * (size_t)y * width);
    arena_rewind(arena, mark);
    return result;
}

CellSpan span_between(int index, int small, int large) {
    return (CellSpan){index ? (int)ceil(position_in(index, small, large)) : 0,
                      index + 2 < small ? (int)ceil(position_in(index + 1, small, large)) : large,
                      position_in(0, large, small) - index, (double)small / large};
}

static int *nearest_pixels(int from, int to, Arena *arena) {
    int *nearest = NEW(arena, int, to);
    /* Accumulated, not multiplied, so that ties fall as they do in Pillow. */
    double step = (double)from / to, centre = step / 2;
    for (int i = 0; i < to; i++) {
        nearest[i] = MIN((int)centre, from - 1);
        centre += step;
    }
    return nearest;
}

/* For rasters of four bytes a pixel. */
static void *resize_nearest(const void *pixels, Size from, Size to, Arena *arena) {
    enum { CELL = 4 };
    size_t length = (size_t)to.width * CELL;
    char *result = arena_alloc(arena, to.height, length);
    const int *columns = nearest_pixels(from.width, to.width, arena);
    const int *rows = nearest_pixels(from.height, to.height, arena);
    for (int y = 0; y < to.height; y++) {
        const char *old = (const char *)pixels + (size_t)rows[y] * from.width * CELL;
        char *row = result + y * length;
        if (y && rows[y] == rows[y - 1])
            memcpy(row, row - length, length);
        else
            for (size_t x = 0; x < (size_t)to.width; x++)
                memcpy(row + x * CELL, old + (size_t)columns[x] * CELL, CELL);
    }
    return result;
}

Plane plane_resize_nearest(Plane plane, int width, int height, Arena *arena) {
    if (plane.width == width && plane.height == height)
        return plane;
    Size from = {plane.width, plane.height};
    return (Plane){width, height, resize_nearest(plane.values, from, (Size){width, height}, arena)};
}

LabelMap label_map_resize(LabelMap map, int width, int height, Arena *arena) {
    if (map.width == width && map.height == height)
        return map;
    Size from = {map.width, map.height};
    return (LabelMap){width, height, resize_nearest(map.ids, from, (Size){width, height}, arena)};
}

Image image_mirror(Image image, Arena *arena) {
    return image_orient(image, ORIENTATION_MIRRORED, arena);
}

Plane plane_mirror(Plane plane, Arena *arena) {
    return plane_orient(plane, ORIENTATION_MIRRORED, arena);
}
