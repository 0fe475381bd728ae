/* The part of building a SegmentGraph that follows boundaries. Only graph.c calls it. */
#pragma once

#include "regions/graph.h"

/* Finds the boundaries of `map`, in the order in which a scan meets them, and adds to the
 * segments' perimeters. Contacts are left unset, and an end at a junction is 0. */
Boundary *trace_boundaries(LabelMap map, Segment *segments, Arena *arena, int *count);

/* The four directions along pixel sides, clockwise on the screen. */
enum { EAST, SOUTH, WEST, NORTH };

static inline int direction_between(Corner from, Corner to) {
    return to.x > from.x ? EAST : to.y > from.y ? SOUTH : to.x < from.x ? WEST : NORTH;
}
