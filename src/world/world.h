/* A generated scene: solids under a sun and a sky, and the camera that sees them. Lengths are in
 * metres, y points up and the ground is y = 0. Colours are linear, from 0 to 1. */
#pragma once

#include "base/random.h"
#include "image/resize.h"

#include <math.h>

typedef struct {
    float x, y, z;
} Vec;

static inline Vec vec_scale(Vec a, float factor) {
    return (Vec){a.x * factor, a.y * factor, a.z * factor};
}

/* a + factor * b */
static inline Vec vec_step(Vec a, Vec b, float factor) {
    return (Vec){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

static inline Vec vec_times(Vec a, Vec b) {
    return (Vec){a.x * b.x, a.y * b.y, a.z * b.z};
}

static inline float vec_dot(Vec a, Vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec vec_unit(Vec a) {
    return vec_scale(a, 1 / sqrtf(vec_dot(a, a) + 1e-30F));
}

/* From `a` at 0 to `b` at 1, and no further. */
static inline Vec vec_mix(Vec a, Vec b, float share) {
    return vec_step(a, vec_step(b, a, -1), share < 0 ? 0 : share > 1 ? 1 : share);
}

/* A turn about the vertical; a positive one takes +z towards +x. */
typedef struct {
    float cosine, sine;
} Turn;

static inline Turn turn_by(float angle) {
    return (Turn){cosf(angle), sinf(angle)};
}

static inline Vec vec_turn(Vec a, Turn turn) {
    return (Vec){a.x * turn.cosine + a.z * turn.sine, a.y, a.z * turn.cosine - a.x * turn.sine};
}

static inline Vec vec_unturn(Vec a, Turn turn) {
    return vec_turn(a, (Turn){turn.cosine, -turn.sine});
}

typedef enum {
    PATTERN_MOTTLED,
    PATTERN_TILES,
    PATTERN_PLANKS,
    PATTERN_SHELVES,
    PATTERN_FACADE,
    PATTERN_ROAD,
    PATTERN_WATER,
    PATTERN_ROCK,
} Pattern;

typedef struct {
    Pattern pattern;
    Vec colour, accent;
    float size;  /* of the pattern's unit */
    float grain; /* the contrast of fine detail */
} Material;

typedef enum {
    SHAPE_BOX,
    SHAPE_BALL,  /* an ellipsoid */
    SHAPE_CROWN, /* a ball with a ragged rim, for leaves */
    SHAPE_RIDGE, /* a slope across its box, from the near foot up to a ragged skyline */
} Shape;

typedef struct {
    Shape shape;
    Vec centre, half; /* of its box */
    Turn turn;
    Material material;
    int segment;
    bool is_ground, casts_shadow;
    uint32_t seed;
} Solid;

enum { MOST_SOLIDS = 256, SKY_SEGMENT = 1 };

typedef struct {
    Random random;
    Size size;
    float eye_height, focal; /* the focal length is in pixels */
    float pitch;             /* radians above the level */
    Turn heading;
    Vec position; /* of the camera, on the ground */
    int frame;    /* of a video, for noise of its own */
    float focus;  /* what lies beyond this distance is blurred; 0 for none */
    bool indoors, natural;
    Vec sun; /* a unit vector towards it */
    Vec sunlight, ambient, zenith, haze;
    float visibility, cloud_cover;
    int segments, count;
    Solid solids[MOST_SOLIDS];
} World;

static inline float world_draw(World *world, float low, float high) {
    return (float)random_between(&world->random, low, high);
}

/* Uniform in the logarithm. */
static inline float world_draw_scale(World *world, float low, float high) {
    return expf(world_draw(world, logf(low), logf(high)));
}

static inline bool world_chance(World *world, float probability) {
    return world_draw(world, 0, 1) < probability;
}

/* Builds a world, of which only `random` and `size` are set, in the stage whose turn `index` is.
 * Returns the stage's name. */
const char *world_compose(World *world, size_t index);
/* The same, in no stage: a close-up of small things on a table or a floor; a driver's view; a bare
 * room with blocks for furniture, as a simulator or a drawing has them. */
void world_compose_clutter(World *world);
void world_compose_street(World *world);
void world_compose_blocks(World *world);
/* The same for a frame of a video's shot. Returns the segment of the thing that moves. */
enum { SHOT_FRAMES = 50 };
int world_compose_flight(World *world, size_t shot, int frame);

typedef struct {
    Image photo;
    Plane depth; /* along the optical axis, through each pixel's centre; infinite in the sky */
    LabelMap segments;
} Rendering;

Rendering world_render(const World *world, Arena *arena);
