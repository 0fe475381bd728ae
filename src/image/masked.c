#include "image/masked.h"

#include "base/logarithm.h"
#include "image/resize.h"

KERNEL static void split(const float *depths, size_t count, float *restrict logs,
                         float *restrict known) {
    for (size_t i = 0; i < count; i++) {
        known[i] = depths[i] > 0 ? 1 : 0;
        logs[i] = known[i] * quick_log(depths[i]);
    }
}

MaskedDepth depth_resize_masked(Plane depth, int width, int height, Arena *arena) {
    Plane logs = plane_new(arena, depth.width, depth.height);
    Plane known = plane_new(arena, depth.width, depth.height);
    split(depth.values, PIXELS(depth), logs.values, known.values);
    MaskedDepth result = {plane_resize(logs, width, height, arena),
                          plane_resize(known, width, height, arena)};
    for (size_t i = 0; i < PIXELS(result.known); i++) {
        float *share = &result.known.values[i];
        *share = *share > 1e-6f ? *share : 0;
        result.log_depth.values[i] = *share > 0 ? result.log_depth.values[i] / *share : 0;
    }
    return result;
}
