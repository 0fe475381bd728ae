/* Which pixels a benchmark scores, and how it averages them. */
#pragma once

#include "image/resize.h"
#include "tasks/task.h"

#define DEPTH_PROTOCOLS "whole|nyu|kitti|make3d-c1|make3d-c2"

/* Stands for the sky where no protocol caps predictions, in metres. */
enum { NO_CAP = 10000 };

typedef struct {
    const char *name, *crop;
    double left, top, right, bottom; /* the crop, as shares of the frame */
    float cap;                       /* of predictions, in metres */
    float truth_limit;               /* only nearer truths count */
    int long_side, short_side;       /* of the grid that is scored; 0 for the photograph's */
    bool along_ray, pools_pixels;
    bool truncates; /* the crop's edges are rounded down, not to the nearest pixel */
} Protocol;

/* The default, unless the settings name another of DEPTH_PROTOCOLS. */
const Protocol *protocol_of(const ScoreSettings *settings);

/* `right` and `bottom` are one past its pixels. */
typedef struct {
    long left, top, right, bottom;
} ScoredArea;

ScoredArea protocol_area(const Protocol *protocol, Size grid);
