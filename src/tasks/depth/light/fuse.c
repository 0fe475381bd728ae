#include "tasks/depth/light/fuse.h"

#include "base/numeric.h"
#include "base/simd.h"
#include "image/filter.h"
#include "solve/field.h"
#include "tasks/depth/light/columns.h"

#include <string.h>

/* Against a trust of 1. A bond falls by the factor e for each 1 / BOND_FALL of boundary. */
static const float DEPTH_BOND = 4, SKY_BOND = 1, BOND_FALL = 10;
/* How much nearer, in log depth, a unit of figure.h's score brings a part of an open scene. */
static const float FIGURE_PULL = 0.5f;
/* The share of cells with a line that halves it. */
static const float MANY_LINES = 0.1f;

/* Bonds to the next point across and down, which fall with the boundary between them. */
static void bind_points(const Cues *cues, float strength, float *bonds[2], Arena *arena) {
    size_t cells = PIXELS(cues->grid);
    for (int axis = 0; axis < 2; axis++) {
        bonds[axis] = NEW(arena, float, cells);
        for (size_t i = 0; i < cells; i++)
            bonds[axis][i] = strength * expf(-BOND_FALL * cues->values[CUE_CUT_ACROSS + axis][i]);
    }
}

/* The mean step to the next point, over the bonds near each point. Boundaries blur into the target
 * as steep steps, which count for little here. */
static float *mean_steps(Plane target, const float *bonds, bool down, Arena *arena) {
    const float sigma = 2, steep = 0.1f;
    size_t cells = PIXELS(target), stride = down ? target.width : 1;
    Plane sums = {target.width, target.height, NEW_ZERO(arena, float, cells)};
    Plane weights = {target.width, target.height, NEW_ZERO(arena, float, cells)};
    for (size_t i = 0; i + stride < cells; i++)
        if (down || (i + 1) % target.width) {
            float step = target.values[i + stride] - target.values[i];
            weights.values[i] = bonds[i] / (1 + step * step / (steep * steep));
            sums.values[i] = weights.values[i] * step;
        }
    sums = plane_blur(sums, sigma, arena);
    weights = plane_blur(weights, sigma, arena);
    for (size_t i = 0; i < cells; i++)
        sums.values[i] /= weights.values[i] + 1e-3f;
    return sums.values;
}

static Plane solve_surface(const Cues *cues, Plane target, const float *solid, const float *ground,
                           Arena *arena) {
    size_t cells = PIXELS(target);
    float *trust = NEW(arena, float, cells), *bonds[2], *steps[2];
    bind_points(cues, DEPTH_BOND, bonds, arena);
    for (size_t i = 0; i < cells; i++)
        trust[i] = solid[i] + 0.01f;
    for (int axis = 0; axis < 2; axis++) {
        for (size_t i = 0, next = axis ? target.width : 1; next < cells; i++, next++)
            bonds[axis][i] = MAX(bonds[axis][i], DEPTH_BOND * ground[i] * ground[next]) *
                             MIN(trust[i], trust[next]);
        steps[axis] = mean_steps(target, bonds[axis], axis, arena);
    }
    Field field = {target.width, target.height, target.values, trust,
                   bonds[0],     bonds[1],      steps[0],      steps[1]};
    return field_solve(&field, 1e-3f, arena);
}

static float room_chance(const Evidence *evidence) {
    return (float)logistic(evidence->answers[HEAD_IS_ROOM][0]);
}

/* One colour all over is as likely a wall as the sky. */
static bool is_blank(const Cues *cues) {
    return memcmp(cues->thumbnail, cues->thumbnail + 3, sizeof cues->thumbnail - 3) == 0;
}

static Plane solve_sky(const Evidence *evidence, Arena *arena) {
    Size grid = evidence->cues->grid;
    float *odds = NEW(arena, float, PIXELS(grid)), *trust = NEW(arena, float, PIXELS(grid));
    float *bonds[2], doubt = is_blank(evidence->cues) ? INFINITY : 5 * room_chance(evidence);
    bind_points(evidence->cues, SKY_BOND, bonds, arena);
    for (size_t i = 0; i < PIXELS(grid); i++) {
        float both = (evidence->answers[HEAD_SKY][i] + evidence->answers[COARSE_SKY][i]) / 2;
        odds[i] = CLAMP(both - doubt, -5, 5);
        trust[i] = 1;
    }
    Field field = {grid.width, grid.height, odds, trust, bonds[0], bonds[1], NULL, NULL};
    return field_solve(&field, 1e-2f, arena);
}

Plane corrected_coarse(const Evidence *evidence, bool as_room, Arena *arena) {
    Plane depth = evidence_plane(evidence, as_room ? COARSE_ROOM : COARSE_SHAPE);
    depth.values = NEW_COPY(arena, float, depth.values, PIXELS(depth));
    add_scaled(depth.values, evidence->answers[as_room ? HEAD_ROOM : HEAD_SHAPE], 1, PIXELS(depth));
    return depth;
}

/* A patch of another colour is seldom a figure when it is on the ground, or in a picture full of
 * straight lines, where it is paint, a shadow or a window. */
static void bring_figures_forward(const Evidence *evidence, Plane shape, Arena *arena) {
    const float *ground = chance_of(evidence_plane(evidence, COARSE_GROUND), 1, arena).values;
    float pull = FIGURE_PULL / (1 + (float)square(evidence->cues->frame.support / MANY_LINES));
    for (size_t i = 0; i < PIXELS(shape); i++)
        shape.values[i] -= pull * (1 - 0.85f * ground[i]) * evidence->cues->values[CUE_FIGURE][i];
}

Fusion fuse_answers(const Evidence *evidence, Arena *arena) {
    Plane sky = solve_sky(evidence, arena);
    Plane room = corrected_coarse(evidence, true, arena),
          blend = corrected_coarse(evidence, false, arena);
    const float *solid = chance_of(sky, -2, arena).values;
    float indoors = room_chance(evidence);
    bring_figures_forward(evidence, blend, arena);
    for (size_t i = 0; i < PIXELS(blend); i++)
        blend.values[i] += indoors * (room.values[i] - blend.values[i]);
    Plane ground = chance_of(evidence_plane(evidence, COARSE_GROUND), 1, arena);
    for (size_t i = 0; i < PIXELS(ground); i++)
        ground.values[i] = (1 - indoors) * MAX(4 * ground.values[i] - 3, 0);
    Plane depth = solve_surface(evidence->cues, blend, solid, ground.values, arena);

    float open_level = evidence->level + evidence->answers[HEAD_LEVEL][0];
    float gap = grid_mean(room, solid) - open_level, level = open_level + indoors * gap;
    float shift = level - grid_mean(depth, solid);
    for (size_t i = 0; i < PIXELS(depth); i++)
        depth.values[i] += shift;
    float variance = (1 - indoors) * (evidence->sigma * evidence->sigma + indoors * gap * gap);
    return (Fusion){depth, sky, ground, level, sqrtf(variance)};
}
