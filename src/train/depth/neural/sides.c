/* Inverse depth is linear across a plane, so it differs from its local mean only near a jump, where
 * the sign tells the side, and a little at a crease. */
#include "train/depth/neural/sides.h"

#include "base/numeric.h"
#include "image/filter.h"

static const float REACH = 3.5F; /* cells: the Gaussian's sigma */
static const float CREASE = 0.02F, CLEAR_JUMP = 0.05F;

static Plane relief_of(Plane log_depth, Arena *arena) {
    Plane inverse = plane_new(arena, log_depth.width, log_depth.height),
          known = plane_new(arena, log_depth.width, log_depth.height);
    for (size_t i = 0; i < PIXELS(known); i++) {
        known.values[i] = !isnan(log_depth.values[i]);
        inverse.values[i] = isnan(log_depth.values[i]) ? 0 : expf(-log_depth.values[i]);
    }
    Plane relief = plane_blur(inverse, REACH, arena), shares = plane_blur(known, REACH, arena);
    for (size_t i = 0; i < PIXELS(known); i++) {
        float own = inverse.values[i], around = relief.values[i] / MAX(shares.values[i], 1e-6F);
        relief.values[i] = own > 0 ? (around - own) / MAX(around, own) : 0;
    }
    return relief;
}

JumpSides jump_sides(Plane log_depth, Arena *arena) {
    int width = log_depth.width, height = log_depth.height;
    Plane relief = relief_of(log_depth, arena);
    JumpSides sides = {plane_new(arena, width, height), plane_new(arena, width, height)};
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            size_t i = (size_t)y * width + x;
            const float *own = relief.values + i;
            float largest =
                MAX(MAX(fabsf(own[-(x > 0)]), fabsf(own[x + 1 < width])),
                    MAX(fabsf(own[y ? -width : 0]), fabsf(own[y + 1 < height ? width : 0])));
            largest = MAX(MAX(largest, fabsf(*own)), 1e-6F);
            sides.side.values[i] = CLAMP(2 * *own / largest, -1, 1);
            sides.weight.values[i] = isnan(log_depth.values[i])
                                         ? 0
                                         : CLAMP((largest - CREASE) / (CLEAR_JUMP - CREASE), 0, 1);
        }
    return sides;
}
