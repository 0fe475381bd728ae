/* Decoding every file of a sample, to find all that is wrong with it. */
#pragma once

#include "data/sample.h"

typedef struct {
    int fault_count;
    Error faults[2 * PART_COUNT];
    uint64_t photo_hash;     /* of its pixels */
    double map_depth;        /* the depth map's geometric mean; NaN when there is none */
    float nearest, farthest; /* of its known depths */
} Inspection;

/* Opens the sample with its truth. */
void sample_inspect(Sample *sample, Arena *arena, Inspection *inspection);
