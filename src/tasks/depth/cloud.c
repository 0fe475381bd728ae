#include "tasks/depth/cloud.h"

#include "base/buffer.h"
#include "image/resize.h"
#include "tasks/depth/point_grid.h"

#include <string.h>

#define PREAMBLE                                                                                   \
    "ply\nformat binary_little_endian 1.0\n"                                                       \
    "comment metres; x is right, y is up, and the camera looks along -z\n"

enum { MOST_POINTS = 1 << 20, CHANNELS = 3, RECORD_BYTES = sizeof(SpacePoint) + CHANNELS };

bool encode_cloud(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                  Error *error) {
    (void)error;
    PointGrid grid = point_grid_new(prediction->depth, query->camera, MOST_POINTS, arena);
    Image colours = image_resize(query->photo, grid.width, grid.height, arena);
    size_t count = 0;
    for (size_t i = 0; i < PIXELS(grid); i++)
        count += grid.points[i].z < 0;

    Buffer ply = {.arena = arena};
    buffer_printf(&ply,
                  PREAMBLE "element vertex %zu\n"
                           "property float x\nproperty float y\nproperty float z\n"
                           "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                           "end_header\n",
                  count);
    char *record = buffer_extend(&ply, count * RECORD_BYTES);
    for (size_t i = 0; i < PIXELS(grid); i++) {
        if (grid.points[i].z < 0) {
            memcpy(record, &grid.points[i], sizeof(SpacePoint));
            memcpy(record + sizeof(SpacePoint), colours.rgb + CHANNELS * i, CHANNELS);
            record += RECORD_BYTES;
        }
    }
    *file = buffer_bytes(&ply);
    return true;
}

bool cloud_is_ours(Bytes file) {
    return file.size >= strlen(PREAMBLE) && !memcmp(file.data, PREAMBLE, strlen(PREAMBLE));
}
