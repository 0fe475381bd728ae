#include "tasks/edges/contour_maps.h"

#include "base/decay.h"
#include "image/filter.h"

KERNEL static void to_probabilities(Plane plane) {
    size_t count = PIXELS(plane);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        plane.values[i] = quick_logistic(plane.values[i]);
}

Contours contours_from_log_odds(Contours contours, Arena *arena) {
    /* Smoothing removes the pattern of the cells, which would steer the watershed. */
    static const float TAPS[3] = {0.25F, 0.5F, 0.25F};
    to_probabilities(contours.on_boundary);
    to_probabilities(contours.near_boundary);
    contours.on_boundary = plane_filter(contours.on_boundary, TAPS, TAPS, 1, arena);
    return contours;
}
