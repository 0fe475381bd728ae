/* The colours within each segment: Lab's mean and spread, and a sparse 8 x 8 x 8 histogram. */
#pragma once

#include "image/colour.h"
#include "regions/graph.h"

typedef struct {
    int bin, count;
    float log_count;
} ColourBin;

typedef struct {
    float mean[3], deviation[3];
    int pixels, bin_count;
    const ColourBin *bins; /* those in use, in order */
} RegionColour;

/* One for each segment, in the arena. `lab` shows the mask's view at any size; a segment too small
 * to hold one of its pixels takes the colour at its centre. */
const RegionColour *region_colours(const SegmentGraph *graph, ColourPlanes lab, Arena *arena);

/* The entropy of the joint histogram less the mean of their own, weighted by area: 0 to ln 2. */
float region_entropy_gain(const RegionColour *one, const RegionColour *other);
