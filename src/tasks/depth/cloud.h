/* A depth map as a coloured point cloud: binary PLY in the frame of point_grid.h, without the sky.
 * It has a point for each pixel, up to about a million. */
#pragma once

#include "tasks/task.h"

/* For Output.encode. The query's camera has a focal length. */
bool encode_cloud(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                  Error *error);
bool cloud_is_ours(Bytes file);
