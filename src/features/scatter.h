/* The centre and principal axes of a set of pixels. */
#pragma once

#include "base/numeric.h"

/* Starts at zero. */
typedef struct {
    double count, x, y, xx, xy, yy;
} Scatter;

typedef struct {
    float x, y;
    float along_x, along_y; /* the major axis, a unit vector */
    float major, minor;     /* standard deviations, of pixels taken as squares */
} Ellipse;

static inline void scatter_add(Scatter *scatter, double x, double y) {
    scatter->count++;
    scatter->x += x;
    scatter->y += y;
    scatter->xx += x * x;
    scatter->xy += x * y;
    scatter->yy += y * y;
}

static inline Ellipse scatter_ellipse(const Scatter *scatter) {
    double x = scatter->x / scatter->count, y = scatter->y / scatter->count;
    double xx = scatter->xx / scatter->count - x * x, yy = scatter->yy / scatter->count - y * y;
    double xy = scatter->xy / scatter->count - x * y, angle = atan2(2 * xy, xx - yy) / 2;
    double middle = (xx + yy) / 2 + 1 / 12., spread = hypot((xx - yy) / 2, xy);
    return (Ellipse){(float)x,
                     (float)y,
                     (float)cos(angle),
                     (float)sin(angle),
                     (float)sqrt(middle + spread),
                     (float)sqrt(MAX(middle - spread, 1 / 12.))};
}
