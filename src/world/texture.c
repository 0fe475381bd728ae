#include "world/texture.h"

#include "base/numeric.h"
#include "base/simd.h"

enum { MOST_OCTAVES = 7 };

static INLINE int whole_below(float value) {
    int whole = (int)value;
    return whole - (value < (float)whole);
}

/* From -1 to 1. */
static INLINE float lattice(int column, int row, uint32_t seed) {
    uint32_t bits = ((uint32_t)column * 0x9E3779B1U) ^ ((uint32_t)row * 0x85EBCA77U) ^ seed;
    bits = (bits ^ (bits >> 15)) * 0x2C1B3C6DU;
    bits = (bits ^ (bits >> 13)) * 0x297A2D39U;
    return (float)(int32_t)(bits >> 8) * 0x1p-23F - 1;
}

static INLINE float value_noise(float u, float v, uint32_t seed) {
    int column = whole_below(u), row = whole_below(v);
    float x = u - (float)column, y = v - (float)row;
    x *= x * (3 - 2 * x);
    y *= y * (3 - 2 * y);
    float top = lattice(column, row, seed) * (1 - x) + lattice(column + 1, row, seed) * x;
    float bottom =
        lattice(column, row + 1, seed) * (1 - x) + lattice(column + 1, row + 1, seed) * x;
    return top + (bottom - top) * y;
}

/* An octave to a lane. Each is the one before it times 1.6 - 1.2i: twice as fine, and turned, which
 * hides the lattice. */
KERNEL static float sum_octaves(float u, float v, float resolved, float persistence,
                                uint32_t seed) {
    enum { OCTAVES = MOST_OCTAVES + 1 };
    static const float REAL[OCTAVES] = {1,         1.6F,       1.12F,      -2.816F,
                                        -13.4912F, -31.90784F, -48.140288F};
    static const float IMAGINARY[OCTAVES] = {0,        -1.2F,    -3.84F,    -7.488F,
                                             -8.6016F, 2.42688F, 42.172416F};
    static const float SIZES[OCTAVES] = {1,       0x1p-1F, 0x1p-2F, 0x1p-3F,
                                         0x1p-4F, 0x1p-5F, 0x1p-6F, 0};
    float terms[OCTAVES], sum = 0;
#pragma omp simd
    for (int i = 0; i < OCTAVES; i++) {
        float shown = CLAMP(resolved * SIZES[i] - 0.7F, 0, 1);
        float used = (float)(shown > 0); /* the others' places might not fit an int */
        float x = used * (REAL[i] * u - IMAGINARY[i] * v),
              y = used * (REAL[i] * v + IMAGINARY[i] * u);
        terms[i] = shown * value_noise(x, y, seed + i);
    }
    for (int i = MOST_OCTAVES; i-- > 0;)
        sum = terms[i] + persistence * sum;
    return 0.7F * sum;
}

float fractal_noise(TexturePoint spot, float size, float persistence) {
    return sum_octaves(spot.u / size, spot.v / size, size / spot.blur, persistence, spot.seed);
}

/* How much of [0, position] lies in stripes that fill the first `share` of every unit. */
static float stripes_up_to(float position, float share) {
    float whole = (float)whole_below(position);
    return whole * share + MIN(position - whole, share);
}

/* The part of a pixel that such stripes cover. */
static float stripes(float position, float period, float share, float blur) {
    float start = position / period, width = MAX(blur / period, 1e-3F);
    start -= (float)whole_below(start);
    return (stripes_up_to(start + width / 2, share) - stripes_up_to(start - width / 2, share)) /
           width;
}

/* A value for each cell of a grid, fading as the cells shrink under a pixel. */
static float cell_shade(TexturePoint spot, float width, float height) {
    float shade = lattice(whole_below(spot.u / width), whole_below(spot.v / height), spot.seed);
    return shade * MIN(MIN(width, height) / spot.blur, 1);
}

/* Bricks, tiles or boards, with every second course shifted. */
static Vec courses(const Material *material, TexturePoint spot, float width, float height) {
    spot.v += (float)(whole_below(spot.u / width) & (int)(spot.seed & 1)) * height / 2;
    float face = stripes(spot.u, width, 0.94F, spot.blur) *
                 stripes(spot.v, height, 1 - 0.06F * width / height, spot.blur);
    Vec colour = vec_scale(material->colour, 1 + 0.18F * cell_shade(spot, width, height));
    return vec_mix(material->accent, colour, face);
}

static Vec shelves(const Material *material, TexturePoint spot) {
    float height = material->size, width = height / 6;
    float shade = cell_shade(spot, width, height);
    spot.seed++;
    float hue = cell_shade(spot, width, height);
    Vec book = vec_scale((Vec){1 + 0.6F * hue, 0.9F, 0.8F - 0.5F * hue}, 0.25F + 0.22F * shade);
    Vec inside = vec_scale(book, 0.1F + stripes(spot.v, height, 0.6F + 0.2F * hue, spot.blur));
    return vec_mix(material->colour, inside, stripes(spot.v, height, 0.88F, spot.blur));
}

static Vec facade(const Material *material, TexturePoint spot) {
    float storey = material->size, bay = storey * (0.8F + 0.3F * lattice(0, 0, spot.seed));
    float share = 0.55F + 0.2F * lattice(1, 0, spot.seed);
    bool shop = spot.v < storey && spot.seed % 3;
    if (shop)
        bay *= 1.7F, share = 0.85F;
    float window = stripes(spot.u, bay, share, spot.blur) *
                   stripes(spot.v - 0.2F * storey, storey, 0.55F, spot.blur) *
                   stripes(spot.u, bay * share / 2, 0.9F, spot.blur);
    float ledge = stripes(spot.v, storey, 0.06F, spot.blur);
    Vec glass = vec_scale(material->accent, 1 + 0.85F * cell_shade(spot, bay, storey));
    return vec_mix(vec_scale(material->colour, 1 - 0.5F * ledge), glass, window);
}

static Vec road(const Material *material, TexturePoint spot) {
    float lane = material->size;
    float paint =
        stripes(spot.u, lane, 0.04F, spot.blur / 3) * stripes(spot.v, 3 * lane, 0.4F, spot.blur);
    spot.v /= 12;
    float wear = 1 + 0.25F * fractal_noise(spot, lane / 2, 0.5F);
    return vec_mix(vec_scale(material->colour, wear), material->accent, paint);
}

static Vec pattern_colour(const Material *material, TexturePoint spot) {
    float size = material->size;
    switch (material->pattern) {
    case PATTERN_TILES:
        return courses(material, spot, size, size);
    case PATTERN_PLANKS:
        return courses(material, spot, size, 7 * size);
    case PATTERN_SHELVES:
        return shelves(material, spot);
    case PATTERN_FACADE:
        return facade(material, spot);
    case PATTERN_ROAD:
        return road(material, spot);
    case PATTERN_WATER:
        spot.u /= 3;
        return vec_mix(material->colour, material->accent, fractal_noise(spot, size, 0.9F) - 0.2F);
    case PATTERN_ROCK:
        return vec_mix(material->colour, material->accent, 3 * fractal_noise(spot, size, 0.75F));
    default:
        return vec_mix(material->colour, material->accent,
                       0.5F + fractal_noise(spot, 4 * size, 0.7F));
    }
}

Vec material_colour(const Material *material, TexturePoint spot) {
    Vec colour = pattern_colour(material, spot);
    spot.seed += MOST_OCTAVES;
    float detail = fractal_noise(spot, material->size / 2, 0.95F);
    return vec_scale(colour, MAX(1 + material->grain * detail, 0.08F));
}

Vec sky_colour(const World *world, Vec direction) {
    float rise = MAX(direction.y, 0), layer = 1 / (rise + 0.12F);
    TexturePoint spot = {direction.x * layer, direction.z * layer, 2 * layer * layer / world->focal,
                         (uint32_t)world->random.state};
    float density = fractal_noise(spot, 1.1F, 0.55F) + 2 * world->cloud_cover - 1;
    Vec clear = vec_mix(world->haze, world->zenith, rise / (rise + 0.12F) * 1.25F);
    Vec cloud = vec_scale(vec_mix(world->haze, (Vec){1, 1, 1}, 0.6F),
                          1.05F - 0.3F * CLAMP(density - 0.3F, 0, 1));
    return vec_mix(clear, cloud, MIN(2 * density, 1) * MIN(12 * rise, 1));
}
