#include "image/masked.h"

#include "image/resize.h"

#include <math.h>

MaskedDepth depth_resize_masked(Plane depth, int width, int height, Arena *arena) {
    Plane logs = plane_new(arena, depth.width, depth.height);
    Plane known = plane_new(arena, depth.width, depth.height);
    for (size_t i = 0; i < PIXELS(depth); i++) {
        known.values[i] = depth.values[i] > 0;
        logs.values[i] = depth.values[i] > 0 ? logf(depth.values[i]) : 0;
    }
    MaskedDepth result = {plane_resize(logs, width, height, arena),
                          plane_resize(known, width, height, arena)};
    for (size_t i = 0; i < PIXELS(result.known); i++) {
        float *share = &result.known.values[i];
        *share = *share > 1e-6f ? *share : 0;
        result.log_depth.values[i] = *share > 0 ? result.log_depth.values[i] / *share : 0;
    }
    return result;
}
