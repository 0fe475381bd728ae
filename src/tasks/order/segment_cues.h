/* Cues of whole segments: place, shape, hull, look, and what each stands on. */
#pragma once

#include "features/region_colour.h"
#include "regions/hull.h"
#include "tasks/order/stops.h"

enum { PLAIN_CUES = 53, HANDED_CUES = 7, MOST_PROBES = 48 };

typedef struct {
    float plain[PLAIN_CUES];   /* the same in a mirror */
    float handed[HANDED_CUES]; /* of opposite sign in a mirror */
    const Hull *hull;
    const RegionColour *colour;
    int probe_count;
    Point *probes; /* spread evenly over its area */
} SegmentCues;

typedef struct {
    Plane along_x, along_y;
} Gradient;

/* One for each segment, in the arena. `gradient` is that of the view's lightness. */
const SegmentCues *segment_cues(const View *view, Gradient gradient, Arena *arena);
