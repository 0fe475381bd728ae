/* Procedural surfaces. Detail finer than a pixel fades to its mean, so textures get smoother with
 * distance as they do in a photograph, and do not alias. */
#pragma once

#include "world/world.h"

/* A place on a surface, and the extent of a pixel there. */
typedef struct {
    float u, v, blur;
    uint32_t seed;
} TexturePoint;

/* Value noise, within about +-1, summed over wavelengths from `size` down to the blur. Each octave
 * has `persistence` times the amplitude of the one before. */
float fractal_noise(TexturePoint spot, float size, float persistence);

Vec material_colour(const Material *material, TexturePoint spot);

/* Haze, blue and clouds along a unit direction. */
Vec sky_colour(const World *world, Vec direction);
