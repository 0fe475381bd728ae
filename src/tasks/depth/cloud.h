/* A depth map as a coloured point cloud: binary PLY, in metres, without the sky. The camera is at
 * the origin and looks along -z, with x to the right and y up. */
#pragma once

#include "tasks/task.h"

/* For Output.encode. The query's camera has a focal length. */
bool encode_cloud(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                  Error *error);
