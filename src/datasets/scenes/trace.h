/* Rays against a world's solids. */
#pragma once

#include "datasets/scenes/texture.h"

enum { SIEVE_BANDS = 48, SIEVE_WORDS = MOST_SOLIDS / 64 };

/* For a view from the camera or the sun: the solids that reach into each band of columns and each
 * band of rows. A ray need try only those in both of its bands. */
typedef struct {
    uint64_t columns[SIEVE_BANDS][SIEVE_WORDS], rows[SIEVE_BANDS][SIEVE_WORDS];
} Sieve;

typedef struct {
    const World *world;
    Vec eye, right, up, forward;
    Vec sun_right, sun_up;
    Sieve seen, lit;
} Tracer;

typedef struct {
    const Solid *solid; /* NULL: the sky */
    float depth;
    Vec direction; /* of the ray, with length 1 along the optical axis */
    Vec point, normal;
    Spot spot;
} Hit;

void tracer_prepare(Tracer *tracer, const World *world);
Hit trace_pixel(const Tracer *tracer, int x, int y);
bool trace_is_shadowed(const Tracer *tracer, const Hit *hit);
