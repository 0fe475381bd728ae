/* Resampling, with pixel centres aligned. A raster of the asked size is returned as it is. */
#pragma once

#include "image/image.h"

typedef struct {
    int width, height;
} Size;

/* The same shape with at most about `pixels` pixels, and no side under 1. Never larger. */
Size size_within(int width, int height, size_t pixels);

/* Area averaging where an axis shrinks, linear interpolation where it grows. */
Image image_resize(Image image, int width, int height, Arena *arena);
Plane plane_resize(Plane plane, int width, int height, Arena *arena);
void plane_resize_into(Plane plane, Plane result, Arena *arena);

/* The same as plane_resize, a row at a time, for one thread. Neighbouring rows share work. */
typedef struct RowResizer RowResizer;
RowResizer *row_resizer_new(Plane plane, int width, int height, Arena *arena);
void resize_row(RowResizer *resizer, int y, float *row);

/* The pixel under each new pixel's centre, as Pillow's NEAREST picks it. */
Plane plane_resize_nearest(Plane plane, int width, int height, Arena *arena);
LabelMap label_map_resize(LabelMap map, int width, int height, Arena *arena);

/* Left and right exchanged. */
Image image_mirror(Image image, Arena *arena);
Plane plane_mirror(Plane plane, Arena *arena);

/* Where the centre of pixel `index` of `from` pixels lies among `to` pixels. */
static inline double position_in(double index, int from, int to) {
    return (index + 0.5) * to / from - 0.5;
}

/* The pixel that holds that position. */
static inline int pixel_in(double index, int from, int to) {
    int pixel = (int)((index + 0.5) * to / from);
    return pixel < 0 ? 0 : pixel < to ? pixel : to - 1;
}

/* The large pixels from the centre of a small one to that of the next. The outermost spans reach to
 * the frame. */
typedef struct {
    int first, end;
    double origin, step; /* pixel i lies origin + i * step of the way along */
} CellSpan;

CellSpan span_between(int index, int small, int large);

static inline float span_share(CellSpan span, int pixel) {
    float share = (float)(span.origin + pixel * span.step);
    return share < 0 ? 0 : share > 1 ? 1 : share;
}
