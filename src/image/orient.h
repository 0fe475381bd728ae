/* Turning a stored raster upright, by EXIF's orientation (1 to 8). */
#pragma once

#include "image/image.h"

enum { ORIENTATION_UPRIGHT = 1, ORIENTATION_MIRRORED = 2, ORIENTATION_TRANSPOSED = 5 };

static inline bool orientation_swaps_sides(int orientation) {
    return orientation >= ORIENTATION_TRANSPOSED;
}

/* An upright raster is returned as it is. */
Image image_orient(Image image, int orientation, Arena *arena);
BytePlane byte_plane_orient(BytePlane plane, int orientation, Arena *arena);
Plane plane_orient(Plane plane, int orientation, Arena *arena);
LabelMap label_map_orient(LabelMap map, int orientation, Arena *arena);
