/* Features of a directed boundary: f_d, after Hoiem, Efros and Hebert (2011) without geometric
 * context, and the convexity histogram of Jia, Gallagher, Chang and Chen (2012). Lengths are
 * relative to the image, so a larger copy gives about the same values, all roughly within +-1. */
#pragma once

#include "image/colour.h"
#include "regions/graph.h"

enum { BOUNDARY_DIMS = 45, CONVEXITY_BINS = 36 };

/* The mask's pixels to one pixel of the same view at 640 x 480. */
float graph_unit(const SegmentGraph *graph);

/* The direction in which a side leaves its first corner, fitted over `reach` pixel sides or all
 * that it has, as atan2(dy, dx). */
float side_heading(const SegmentGraph *graph, Side side, int reach);

/* What the features of all boundaries share. The arena owns it; it holds on to `graph`. */
typedef struct BoundaryCues BoundaryCues;

/* `lab` shows the mask's view at any size. `strength` is an edge map from 0 to 1 at the mask's
 * size; when its values are NULL, the colour contrast across each boundary stands in. */
const BoundaryCues *boundary_cues(const SegmentGraph *graph, ColourPlanes lab, Plane strength,
                                  Arena *arena);

/* f_d: BOUNDARY_DIMS values. Any thread may call this and the next. */
void boundary_features(const BoundaryCues *cues, Side side, float *features);

/* The shares of its points by their signed angle from the chord between its ends, from -pi to pi
 * in CONVEXITY_BINS bins. A closed boundary is measured over sliding chords. */
void boundary_convexity(const SegmentGraph *graph, Side side, float *histogram);
