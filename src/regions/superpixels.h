/* Felzenszwalb and Huttenlocher's graph segmentation (2004). Edges join each pixel to its four
 * neighbours and weigh their distance in RGB. Taken lightest first, an edge merges two regions
 * unless it outweighs, for either, its heaviest inner edge plus coarseness / its area. */
#pragma once

#include "image/image.h"

typedef struct {
    float sigma;      /* of the blur that comes first, in pixels; 0.8 is usual */
    float coarseness; /* 50 gives small regions, and 500 large ones */
    int least_area;   /* smaller fragments join a neighbour */
} SuperpixelSettings;

/* Each region is connected. Ids run from 0 to count - 1, in the order of their first pixels. */
typedef struct {
    LabelMap map;
    int count;
} Superpixels;

/* One segmentation for each of `count` settings, which share the first one's blur, and so the work
 * of sorting the edges. The arena owns the maps. */
void superpixels_find(Image image, const SuperpixelSettings *settings, int count, Arena *arena,
                      Superpixels *results);
