/* The picture in a photograph's frame: what is neither a black bar nor transparent. */
#pragma once

#include "image/resize.h"

typedef struct {
    Size frame;
    int left, top, width, height;
    BytePlane visible; /* as in a Cutout: it covers the frame, at any size */
} Picture;

static inline bool picture_is_whole(const Picture *picture) {
    return picture->width == picture->frame.width && picture->height == picture->frame.height &&
           !picture->visible.values;
}

/* Whether the frame's pixel nearest to this place is part of the picture. */
bool picture_shows(const Picture *picture, double x, double y);

/* The picture's part of a raster that covers the frame at any size. It may be the raster itself. */
Image image_inside(const Picture *picture, Image image, Arena *arena);
LabelMap label_map_inside(const Picture *picture, LabelMap map, Arena *arena);
/* A copy, with 0 where the picture is transparent. */
Plane plane_inside(const Picture *picture, Plane plane, Arena *arena);

/* From a raster of the picture's size to one of the frame's, with `outside` in the bars and where
 * the picture is transparent. */
Plane plane_framed(const Picture *picture, Plane plane, float outside, Arena *arena);
LabelMap label_map_framed(const Picture *picture, LabelMap map, int32_t outside, Arena *arena);
/* With 0 in the bars only, since half of a cut-out's outline lies on its transparent side. */
BytePlane lines_framed(const Picture *picture, BytePlane lines, Arena *arena);
