/* Making the depth of a video's frames agree. Each frame is predicted alone, and then multiplied by
 * a smooth map, so its edges are its own and nothing that has moved can leave a shape behind. */
#pragma once

#include "features/motion.h"
#include "tasks/depth/method.h"

/* What is kept of the frames so far. It starts zeroed, and holds no pointers. */
typedef struct {
    long long frames, shots;
    int width, height;   /* 0 makes the next frame begin a shot */
    double focal;        /* the shot's estimate */
    bool has_told;       /* whether a frame of the shot was more than blank */
    double white, black; /* the disparity's range, in 1 / metres */
    Thumbnail thumbnail;
    float log_depth[THUMB_PIXELS]; /* as answered; infinite in the sky */
} VideoPast;

/* Changes the depth task's prediction for the next frame in place. */
void depth_steady(VideoPast *past, const Query *query, Arena *arena, Prediction *prediction);
