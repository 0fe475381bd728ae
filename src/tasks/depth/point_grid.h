/* Points in space under a grid of a depth map's pixels, for the 3D outputs. They are in metres; the
 * camera is at the origin and looks along -z, with x to the right and y up. */
#pragma once

#include "data/sample.h"

#include <math.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the 3D files are written as in memory");

typedef struct {
    float x, y, z;
} SpacePoint;

/* Zeroed where there is no surface. */
static inline SpacePoint point_at(Camera camera, int x, int y, float metres) {
    double right = (x - camera.cx) / camera.fx, up = (camera.cy - y) / camera.fy;
    SpacePoint point = {(float)(right * metres), (float)(up * metres), -metres};
    return metres > 0 && isfinite(point.x + point.y + point.z) ? point : (SpacePoint){0};
}

/* The arena owns the arrays. */
typedef struct {
    int width, height;
    int *columns, *rows; /* of the depth map, from its first to its last */
    SpacePoint *points;  /* z is 0 for the sky */
} PointGrid;

/* Pixels are picked, never averaged, so that no point floats between two surfaces. */
PointGrid point_grid_new(Plane depth, Camera camera, size_t most_points, Arena *arena);
