/* What every method of `edges` arrives at. */
#pragma once

#include "regions/watershed.h"
#include "tasks/edges/detector.h"

/* Arrays over borders follow the numbers of `outlines`. */
struct Hierarchy {
    Regions regions;
    Outlines outlines;
    const float *beliefs; /* for each border, 0 to 1 */
    Dendrogram dendrogram;
    float threshold; /* the level at which the dendrogram gives the usual segments */
};

/* Merges the regions by `values`, one for each border, which are also the beliefs. */
Hierarchy hierarchy_new(Regions regions, Outlines outlines, const float *values, Arena *arena);

LabelMap hierarchy_segments(const Hierarchy *hierarchy, float level, Arena *arena, int *count);
