/* Rays against a world's solids. */
#pragma once

#include "world/texture.h"

enum { INDEX_BANDS = 48, INDEX_WORDS = MOST_SOLIDS / 64 };

/* For a view from the camera or the sun: the solids that reach into each band of columns and each
 * band of rows. A ray need try only those in both of its bands. */
typedef struct {
    uint64_t columns[INDEX_BANDS][INDEX_WORDS], rows[INDEX_BANDS][INDEX_WORDS];
} BandIndex;

typedef struct {
    const World *world;
    Vec eye, right, up, forward;
    Vec sun_right, sun_up;
    BandIndex seen, lit;
} Tracer;

typedef struct {
    const Solid *solid; /* NULL: the sky */
    float depth;
    Vec direction; /* of the ray, with length 1 along the optical axis */
    Vec point, normal;
    TexturePoint spot;
} Hit;

void tracer_prepare(Tracer *tracer, const World *world);
Hit trace_pixel(const Tracer *tracer, int x, int y);
bool trace_is_shadowed(const Tracer *tracer, const Hit *hit);
