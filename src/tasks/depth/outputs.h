/* The files that the depth task writes. */
#pragma once

#include "tasks/depth/levels.h"
#include "tasks/depth/method.h"

/* What Prediction.extra points to. */
typedef struct {
    Camera camera; /* with a focal length */
    Facets facets;
    DepthExtremes extremes;
    Bytes npy; /* the file within which the depth map lies, if any */
} DepthExtra;

extern const Output DEPTH_OUTPUTS[];
