/* What the joint method measures in each cell of a view. It holds no pointers, so training keeps
 * it in place of the photograph. */
#pragma once

#include "tasks/depth/light/vanishing.h"
#include "tasks/depth/light/view.h"

typedef enum {
    /* The trees see these pooled around the point. */
    CUE_LUMA,
    CUE_BLUE,
    CUE_RED,
    CUE_FINE_TEXTURE,
    CUE_FINE_GRAIN, /* upright edges against level ones */
    CUE_SHARPNESS,
    CUE_ISOTROPY,
    CUE_UPRIGHT_LINES,
    CUE_BOUNDARIES,
    CUE_RELIEF,
    CUE_FIGURE,
    POOLED_CUES,
    /* These belong to the point itself. */
    CUE_POINT_LUMA = POOLED_CUES,
    CUE_POINT_BLUE,
    CUE_POINT_RED,
    CUE_WALL_SLOPE, /* of log depth along the row, if its level lines lie on a wall */
    CUE_CUT_ACROSS, /* the strongest boundary on the way to the next point */
    CUE_CUT_DOWN,
    CUE_COUNT,
} Cue;

/* Stretched to this size, whatever the shape of the view. */
enum { THUMBNAIL_WIDTH = 160, THUMBNAIL_HEIGHT = 128 };

typedef struct {
    Size grid;
    float first_ray[2],
        ray_step[2]; /* x / z and y / z at the first point, and from one to the next */
    Vanishing frame;
    uint16_t segments[SEGMENT_LEVELS][MOST_CELLS]; /* numbered anew, so below MOST_CELLS */
    float values[CUE_COUNT][MOST_CELLS];
    uint8_t thumbnail[3 * THUMBNAIL_WIDTH * THUMBNAIL_HEIGHT];
} Cues;

void cues_measure(const DepthView *view, Arena *scratch, Cues *cues);

static inline Plane cue_plane(const Cues *cues, Cue cue) {
    return (Plane){cues->grid.width, cues->grid.height, (float *)cues->values[cue]};
}

/* The component along one of the frame's axes of the ray through a point, at depth 1. */
static inline float cues_ray_along(const Cues *cues, int axis, int column, int row) {
    const float *direction = cues->frame.axes[axis];
    return direction[0] * (cues->first_ray[0] + (float)column * cues->ray_step[0]) +
           direction[1] * (cues->first_ray[1] + (float)row * cues->ray_step[1]) + direction[2];
}
