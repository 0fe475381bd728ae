/* A depth map as a textured mesh: binary glTF 2.0, cut at occlusions and without the sky, in the
 * frame of point_grid.h. */
#pragma once

#include "tasks/task.h"

/* For Output.encode. The query's camera has a focal length. */
bool encode_mesh(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                 Error *error);
