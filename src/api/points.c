#include "api/strata.h"

#include "tasks/depth/point_grid.h"

#include <string.h>

size_t strata_points(const float *depth, int width, int height, const strata_camera *camera,
                     float *points) {
    Camera pinhole = {camera->fx, camera->fy, camera->cx, camera->cy, FOCAL_OPTION};
    size_t count = 0;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            SpacePoint point = point_at(pinhole, x, y, depth[(size_t)y * width + x]);
            memcpy(points + 3 * count, &point, sizeof point);
            count += point.z < 0;
        }
    }
    return count;
}
