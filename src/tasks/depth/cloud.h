/* A depth map as a coloured point cloud: binary PLY, in metres, without the sky. The camera is at
 * the origin and looks along -z, with x to the right and y up. */
#pragma once

#include "tasks/task.h"

/* For Output.encode. It takes the camera from the prediction's JSON. */
bool encode_cloud(const Query *query, const Prediction *prediction, Arena *arena, Bytes *file,
                  Error *error);
