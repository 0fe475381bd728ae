/* Make3D's two fields, as linear programmes in inverse depth w, which is linear across a plane.
 * Every term is a fractional error, weighted by a confidence or by a chance:
 *
 *     features      |w d - 1|, where d is the depth that a point's features give
 *     connection    |w_i - w_j| d, where two superpixels meet
 *     coplanarity   |w_i - w_j| d, at each one's centre, with the other's plane extended there
 *     collinearity  the same, beside a straight line that both lie along
 *
 * With a depth for each point in place of a plane, the last two ask that three points in a row be
 * in line in space: |w_i - 2 w_j + w_k| d. Depths are bounded positive. The arena owns the results.
 */
#pragma once

#include "features/lines.h"
#include "regions/graph.h"
#include "tasks/depth/method.h"

typedef struct {
    float x, y;
    int segment;
    float depth, confidence; /* one over the expected fractional error */
} DepthPoint;

/* Positions and the camera are in pixels of the graph's map, which has no void. */
typedef struct {
    SegmentGraph graph;
    Camera camera;
    const DepthPoint *points;
    size_t point_count;
    const float *connected, *coplanar; /* the chances, for each contact */
    bool connection, coplanarity;
    LineList lines;
} Evidence;

/* Each segment has three points or more, not in line. */
Facets structure_of_planes(const Evidence *evidence, Arena *arena);

/* The points are the centres of the patches, row by row. Returns their log depths. */
Plane structure_of_points(const Evidence *evidence, Arena *arena);

/* A bound on a depth is this many times the deepest that the features give there. */
#define STRUCTURE_DEPTH_LIMIT 4.f
/* The duality gap at which the programmes count as solved. */
#define STRUCTURE_TOLERANCE 1e-4

/* The chance in `chances` for two segments: 1 if they are one, and little if they do not touch. */
static inline float evidence_chance(const Evidence *evidence, const float *chances, int a, int b) {
    int contact = a == b ? -1 : graph_find_contact(&evidence->graph, a, b);
    return contact >= 0 ? chances[contact] : a == b ? 1 : 0.3f;
}
