#include "shim.h"

#include "features/sift.h"

#include <string.h>

double shim_sift_oriented(float *pixels, int width, int height, double x, double y, double size,
                          const float *angles, int count, float *descriptors) {
    sift_oriented((Plane){width, height, pixels}, (SiftPoint){x, y, size}, angles, count,
                  descriptors);
    return 0;
}

/* Returns the number of descriptors, and copies them out unless `descriptors` is NULL. */
double shim_sift_dense(float *pixels, int width, int height, int cell, int step,
                       float *descriptors) {
    static Arena arena;
    arena_reset(&arena);
    SiftGrid grid = sift_dense((Plane){width, height, pixels}, cell, step, &arena);
    size_t count = (size_t)grid.rows * grid.columns;
    if (descriptors && count)
        memcpy(descriptors, grid.descriptors, count * SIFT_DIMS * sizeof *descriptors);
    return (double)count;
}
