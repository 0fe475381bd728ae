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

/* The pixel under each new pixel's centre, as Pillow's NEAREST picks it. */
Plane plane_resize_nearest(Plane plane, int width, int height, Arena *arena);
LabelMap label_map_resize(LabelMap map, int width, int height, Arena *arena);

/* Left and right exchanged. */
Image image_mirror(Image image, Arena *arena);
Plane plane_mirror(Plane plane, Arena *arena);
LabelMap label_map_mirror(LabelMap map, Arena *arena);
