/* The files that the depth task writes. */
#pragma once

#include "tasks/depth/levels.h"
#include "tasks/depth/method.h"

/* What Prediction.extra points to. */
typedef struct {
    Camera camera; /* with a focal length */
    Facets facets;
    DepthExtremes extremes;
    DisparityRange shot_range; /* of a video's frame; else zeros */
    Bytes npy;                 /* the file within which the depth map lies, if any */
} DepthExtra;

/* The query's, else the shot's, else one that suits the map. */
DisparityRange depth_disparity_range(const Query *query, const Prediction *prediction);

extern const Output DEPTH_OUTPUTS[];
