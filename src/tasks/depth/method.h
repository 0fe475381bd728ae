/* How a method plugs into the depth task: a DepthMethod, and a row in the table of task.c.
 * The method works at a size of its own. The task chooses the camera, fits the result to the
 * anchors, enlarges the maps to the full size, and writes and scores them. */
#pragma once

#include "base/numeric.h"
#include "base/simd.h"
#include "tasks/task.h"

/* The photograph that a method sees has at least this many pixels, unless it is smaller at full
 * size. It may have many more. Training decodes it likewise. */
enum { DEPTH_LEAST_PIXELS = 640 * 480 };

/* The nearest and farthest finite depths that the task gives, in metres. */
#define DEPTH_NEAREST 1e-3f
#define DEPTH_FARTHEST 1e5f

/* Regions with a plane each: the points q, in metres, with alpha . q = 1, where x runs right, y
 * down and z along the optical axis. */
typedef struct {
    LabelMap regions; /* ids from 0 to count - 1 */
    int count;
    float (*alpha)[3];
} Facets;

/* Each map covers the photograph's view, at any size of its own; the task enlarges it linearly,
 * except across a jump in depth. What a method does not give is left zeroed. The task may write to
 * the maps. */
typedef struct {
    Plane log_depth; /* ln(metres along the axis), finite also under the sky */
    /* Optional, of log_depth's size. Where a method holds two surfaces, `gap` is the step in
     * log_depth from the nearer to the farther, and `side` the log odds of the farther: see
     * side_share. */
    Plane gap, side;
    Plane sky;     /* optional: above 0 is sky, as with log odds */
    Plane sigma;   /* in log10; required when query->wants_uncertainty */
    Facets facets; /* optional: gives the depth in place of log_depth */
    double focal;  /* optional: in pixels, in place of a camera whose source is FOCAL_MODEL */
} DepthEstimate;

/* The farther surface's share, from -1/2 to 1/2. Small gaps blend, so that they leave no facets. */
static INLINE float side_share(float log_odds, float gap) {
    float share = log_odds * (0.5F + 2000 * fabsf(gap * gap * gap));
    return CLAMP(share, -0.5F, 0.5F);
}

typedef struct {
    const char *name;
    /* `model` is the whole model. The sections "mean" and the field "field_of_view" are the
     * task's. Many threads may share `state`, which the arena owns. */
    bool (*load)(Section model, Arena *arena, const void **state, Error *error);
    /* query->camera always has a focal length here. The anchors are not the method's concern. */
    bool (*estimate)(const void *state, const Query *query, Arena *arena, DepthEstimate *estimate,
                     Error *error);
} DepthMethod;

extern const Task DEPTH_TASK;
