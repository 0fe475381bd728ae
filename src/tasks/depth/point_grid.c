#include "tasks/depth/point_grid.h"

#include "base/numeric.h"
#include "image/resize.h"

static int *spread_evenly(int count, int pixels, Arena *arena) {
    int *picked = NEW(arena, int, count);
    for (int i = 0; i < count; i++)
        picked[i] = (int)lround((double)i * (pixels - 1) / MAX(count - 1, 1));
    return picked;
}

PointGrid point_grid_new(Plane depth, Camera camera, size_t most_points, Arena *arena) {
    Size size = size_within(depth.width, depth.height, most_points);
    PointGrid grid = {size.width, size.height, spread_evenly(size.width, depth.width, arena),
                      spread_evenly(size.height, depth.height, arena),
                      NEW(arena, SpacePoint, PIXELS(size))};
    for (int y = 0; y < grid.height; y++) {
        const float *row = depth.values + (size_t)grid.rows[y] * depth.width;
        for (int x = 0; x < grid.width; x++)
            grid.points[(size_t)y * grid.width + x] =
                point_at(camera, grid.columns[x], grid.rows[y], row[grid.columns[x]]);
    }
    return grid;
}
