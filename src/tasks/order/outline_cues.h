/* Cues along the boundaries between two segments and at their ends, from probes of the mask and
 * the photograph at several distances. None changes in a mirror. */
#pragma once

#include "tasks/order/segment_cues.h"

enum { RINGS = 5, END_RINGS = 3, REACHES = 4 };

/* As one of the two segments sees it. Every member is a float, and a mean unless it says so. */
typedef struct {
    float ring[RINGS];    /* its share of circles around the line: under 1/2 where it is convex */
    float corners, dents; /* the share of the line where it is sharply convex, and concave */
    float thick[REACHES]; /* whether it still lies there, straight inward */
    float hull_depth, on_hull, deepest_in_hull, shallowest_in_hull;
    float faces_up, faces_down, normal_y;
    float light, rim_light, inner_light, shadow_below, colour_bleed;
    float edges_along[2], edges_into[2]; /* texture that follows the line, and that runs into it */
    /* At the ends, where an outline that runs straight on has half of a circle: */
    float end_share[END_RINGS], end_widest[END_RINGS], end_narrowest[END_RINGS];
    float end_bend[END_RINGS], end_least_bend[END_RINGS];
    float runs_on[END_RINGS]; /* whether its outline follows the line's extension */
} OutlineSide;

typedef struct {
    float x, y, top, bottom; /* in the image's width and height */
    float upright, contrast, sharpness;
    float junctions, void_ends, frame_ends, closed, straightness;
} OutlineShared;

typedef struct {
    OutlineSide sides[2]; /* of the contact's first and second */
    OutlineShared shared;
} OutlineCues;

/* One for each contact, in the arena. */
const OutlineCues *outline_cues(const View *view, Gradient gradient, const SegmentCues *segments,
                                Arena *arena);
