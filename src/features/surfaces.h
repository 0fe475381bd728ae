/* Make3D's view of a photograph (Saxena, Sun and Ng, 2009): superpixels, each taken for a small
 * flat surface, with features of each and of each two that touch. */
#pragma once

#include "features/patches.h"
#include "features/scatter.h"
#include "regions/graph.h"

enum {
    SURFACE_PATCH_SIDE = 8, /* pixels of the superpixels' map */
    /* The filter energies within a superpixel, then its shape and position. */
    SURFACE_FEATURES = FILTER_ENERGIES + 14,
    SURFACE_CONTACT_FEATURES = 14,
};

/* The arena owns all of it. */
typedef struct {
    Patches patches;
    Image image; /* at the size of the graph's map */
    SegmentGraph graph;
    const Ellipse *shapes;         /* of each segment */
    const float *features;         /* of each segment */
    const float *contact_features; /* the evidence for an occlusion or a fold, at each contact */
    const int32_t *patch_segments; /* the segment at the centre of each patch */
} Surfaces;

Surfaces surfaces_find(Image photo, Arena *arena);

/* As patch_mirror, for a superpixel's features when they start at `first`. */
void surface_mirror(int first, int *mirror);
