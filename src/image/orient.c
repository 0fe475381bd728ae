#include "image/orient.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <string.h>

enum { STRIP = 64 };

/* Returns the turned pixels, and updates the sides. */
static INLINE void *orient(void *pixels, ptrdiff_t cell, int *width, int *height, int orientation,
                           Arena *arena) {
    if (orientation == ORIENTATION_UPRIGHT)
        return pixels;
    bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    ptrdiff_t stride = *width * cell;
    const char *corner = (const char *)pixels + (from_right ? stride - cell : 0) +
                         (from_bottom ? (*height - 1) * stride : 0);
    ptrdiff_t along = from_right ? -cell : cell, down = from_bottom ? -stride : stride;
    bool swaps = orientation_swaps_sides(orientation);
    ptrdiff_t step_x = swaps ? down : along, step_y = swaps ? along : down;
    int columns = swaps ? *height : *width, rows = swaps ? *width : *height;
    char *result = arena_alloc(arena, (size_t)columns * rows, cell);
    /* In strips, so that a transposition reads each cache line once. */
    int strip = swaps ? STRIP : columns;
    for (int left = 0; left < columns; left += strip)
        for (ptrdiff_t y = 0; y < rows; y++)
            for (ptrdiff_t x = left; x < MIN(left + strip, columns); x++)
                memcpy(result + (y * columns + x) * cell, corner + (y * step_y + x * step_x), cell);
    *width = columns;
    *height = rows;
    return result;
}

Image image_orient(Image image, int orientation, Arena *arena) {
    image.rgb = orient(image.rgb, 3, &image.width, &image.height, orientation, arena);
    return image;
}

BytePlane byte_plane_orient(BytePlane plane, int orientation, Arena *arena) {
    plane.values = orient(plane.values, 1, &plane.width, &plane.height, orientation, arena);
    return plane;
}

Plane plane_orient(Plane plane, int orientation, Arena *arena) {
    plane.values =
        orient(plane.values, sizeof(float), &plane.width, &plane.height, orientation, arena);
    return plane;
}

LabelMap label_map_orient(LabelMap map, int orientation, Arena *arena) {
    map.ids = orient(map.ids, sizeof(int32_t), &map.width, &map.height, orientation, arena);
    return map;
}
