/* The features that read earlier answers. */
#include "base/numeric.h"
#include "image/filter.h"
#include "tasks/depth/light/features.h"
#include "tasks/depth/light/fuse.h"

/* As a share of the height: the part of the picture that lies above it. */
static float horizon_of(const Evidence *evidence, Arena *arena) {
    return grid_mean(chance_of(evidence_plane(evidence, COARSE_BELOW_HORIZON), -1, arena), NULL);
}

static const float *not_sky(const Evidence *evidence, Arena *arena) {
    return chance_of(evidence_plane(evidence, COARSE_SKY), -1, arena).values;
}

static Plane centred(Plane values, const float *weights, Arena *arena) {
    Plane out = plane_new(arena, values.width, values.height);
    float mean = grid_mean(values, weights);
    for (size_t i = 0; i < PIXELS(values); i++)
        out.values[i] = values.values[i] - mean;
    return out;
}

static float deviation_of(Plane values, const float *weights, Arena *arena) {
    Plane distance = centred(values, weights, arena);
    for (size_t i = 0; i < PIXELS(values); i++)
        distance.values[i] = fabsf(distance.values[i]);
    return grid_mean(distance, weights);
}

void summary_features(const Evidence *evidence, Columns *columns) {
    Arena *arena = columns->arena;
    const float *solid = not_sky(evidence, arena);
    float level = evidence->level;
    float vote = grid_mean(evidence_plane(evidence, COARSE_IS_ROOM), NULL);
    const float figures[] = {
        level,
        grid_mean(evidence_plane(evidence, COARSE_LEVEL), NULL) - level,
        vote,
        vote - 3 * level,
        evidence->sigma,
        evidence->natural,
        evidence->cues->frame.support,
        horizon_of(evidence, arena),
        grid_mean(chance_of(evidence_plane(evidence, COARSE_SKY), 1, arena), NULL),
        grid_mean(chance_of(evidence_plane(evidence, COARSE_GROUND), 1, arena), NULL),
        deviation_of(evidence_plane(evidence, COARSE_SHAPE), solid, arena),
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        column_constant(columns, figures[i]);
    for (int stage = 0; stage < STAGE_FEATURES; stage++)
        column_constant(columns, evidence->stages[stage]);
}

/* Eight features: an answer, and how it differs around the point. */
static void add_surroundings(const Cues *cues, Plane answer, Columns *columns) {
    Arena *arena = columns->arena;
    Plane around = plane_blur(answer, 2, arena);
    column_add(columns, answer);
    for (int level = 0; level < SEGMENT_LEVELS; level++)
        column_difference(columns, grid_segment_means(answer, cues->segments[level], arena),
                          answer);
    column_difference(columns, plane_blur(answer, 1, arena), answer);
    column_difference(columns, around, answer);
    column_difference(columns, grid_shifted(around, -4, arena), answer);
    column_difference(columns, grid_shifted(around, 4, arena), answer);
    column_constant(columns, grid_mean(answer, NULL));
}

/* The ground's depth falls as one over the drop below the horizon, and what stands on the ground
 * has the depth of its foot: the foot of its column, or the bottom of its segment. */
static void add_standing(const Evidence *evidence, Plane shape, Columns *columns) {
    Arena *arena = columns->arena;
    const uint16_t *segments = evidence->cues->segments[LEVEL_COARSE];
    const float *ground = chance_of(evidence_plane(evidence, COARSE_GROUND), 2, arena).values;
    int width = shape.width, height = shape.height;
    float horizon = horizon_of(evidence, arena), *flat = NEW(arena, float, height);
    Plane drop = column_new(columns);
    Plane by_column = plane_new(arena, width, height), by_segment = plane_new(arena, width, height);
    const Extent *extents = segment_extents(columns->grid, segments, arena);
    for (int y = height - 1; y >= 0; y--) {
        float below = ((float)y + 0.5f) / (float)height - horizon;
        flat[y] = -logf((below + hypotf(below, 0.03f)) / 2 + 0.01f);
        for (int i = y * width; i < (y + 1) * width; i++) {
            float foot = y + 1 < height ? by_column.values[i + width] : flat[y];
            float base = flat[extents[segments[i]].bottom];
            drop.values[i] = below;
            by_column.values[i] = foot + ground[i] * (flat[y] - foot);
            by_segment.values[i] = base + ground[i] * (flat[y] - base);
        }
    }
    const float *solid = not_sky(evidence, arena);
    column_difference(columns, centred(by_column, solid, arena), shape);
    column_difference(columns, centred(by_segment, solid, arena), shape);
}

/* Two features: how far each point's colour and texture lie from the sky's, by the coarse estimate.
 */
static void add_sky_likeness(const Evidence *evidence, Columns *columns) {
    static const Cue CUES[] = {CUE_POINT_LUMA, CUE_POINT_BLUE};
    const float *sky = chance_of(evidence_plane(evidence, COARSE_SKY), 2, columns->arena).values;
    for (size_t i = 0; i < COUNT_OF(CUES); i++)
        column_add(columns, centred(cue_plane(evidence->cues, CUES[i]), sky, columns->arena));
}

void point_features(const Evidence *evidence, Columns *columns) {
    Plane shape = centred(evidence_plane(evidence, COARSE_SHAPE), not_sky(evidence, columns->arena),
                          columns->arena);
    local_features(evidence->cues, columns);
    add_surroundings(evidence->cues, evidence_plane(evidence, COARSE_SKY), columns);
    add_surroundings(evidence->cues, evidence_plane(evidence, COARSE_GROUND), columns);
    add_surroundings(evidence->cues, evidence_plane(evidence, COARSE_ROOM), columns);
    add_surroundings(evidence->cues, shape, columns);
    add_standing(evidence, shape, columns);
    add_sky_likeness(evidence, columns);
    float room = grid_mean(evidence_plane(evidence, COARSE_ROOM), NULL);
    column_constant(columns, evidence->level - room);
    column_constant(columns, evidence->answers[HEAD_IS_ROOM][0]);
    column_constant(columns, evidence->natural);
}

void error_features(const Evidence *evidence, Columns *columns) {
    Arena *arena = columns->arena;
    Plane depth = fuse_answers(evidence, arena).log_depth;
    add_surroundings(evidence->cues, depth, columns);
    column_add(columns, centred(depth, NULL, arena));
    column_constant(columns, deviation_of(depth, NULL, arena));
    column_constant(columns, evidence->answers[HEAD_IS_ROOM][0]);
    column_add(columns, plane_blur(cue_plane(evidence->cues, CUE_BOUNDARIES), 1, arena));
    column_add(columns, evidence_plane(evidence, COARSE_GROUND));
    Plane drop = column_new(columns);
    for (int y = 0, i = 0; y < depth.height; y++)
        for (int x = 0; x < depth.width; x++, i++)
            drop.values[i] = cues_ray_along(evidence->cues, AXIS_DOWN, x, y);
}
