#include "solve/field.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <string.h>

enum { MOST_STEPS = 200 };
static const float DAMPING = 0.8f;

/* One grid of the hierarchy. Its arrays have a row of zeros before and after them, and weights are
 * zero across the frame, so the loops need no border cases. */
typedef struct Level {
    int width, height;
    float *trust, *across, *down;
    float *relaxation; /* DAMPING over the diagonal */
    float *load, *guess, *spare;
    struct Level *coarser;
} Level;

static float *padded(const Level *level, Arena *arena) {
    size_t margin = round_up(level->width, LANES);
    return NEW_ZERO(arena, float, PIXELS(*level) + 2 * margin) + margin;
}

static Level *level_new(int width, int height, Arena *arena) {
    Level *level = NEW_ZERO(arena, Level, 1);
    level->width = width;
    level->height = height;
    float **arrays[] = {&level->trust, &level->across, &level->down, &level->relaxation,
                        &level->load,  &level->guess,  &level->spare};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = padded(level, arena);
    return level;
}

/* Row i of the system times x, as differences, which keep their precision under heavy weights. */
static INLINE float product_at(const Level *level, const float *x, ptrdiff_t i) {
    ptrdiff_t width = level->width;
    return level->trust[i] * x[i] +
           (level->across[i] * (x[i] - x[i + 1]) + level->across[i - 1] * (x[i] - x[i - 1])) +
           (level->down[i] * (x[i] - x[i + width]) +
            level->down[i - width] * (x[i] - x[i - width]));
}

KERNEL static void multiply(Level level, const float *x, float *restrict product) {
    for (ptrdiff_t i = 0; i < (ptrdiff_t)PIXELS(level); i++)
        product[i] = product_at(&level, x, i);
}

KERNEL static void relax(Level level, const float *x, float *restrict next) {
    for (ptrdiff_t i = 0; i < (ptrdiff_t)PIXELS(level); i++)
        next[i] = x[i] + level.relaxation[i] * (level.load[i] - product_at(&level, x, i));
}

KERNEL static void relax_from_zero(Level level, float *restrict next) {
    for (size_t i = 0; i < PIXELS(level); i++)
        next[i] = level.relaxation[i] * level.load[i];
}

/* coarse += factor * the sums of 2x2 blocks of fine. */
KERNEL static void add_blocks(Level level, const float *fine, float factor,
                              float *restrict coarse) {
    for (int y = 0; y < level.height; y++, fine += level.width) {
        float *sums = coarse + (size_t)(y / 2) * level.coarser->width;
        for (int x = 0; x < level.width / 2; x++)
            sums[x] += factor * (fine[2 * x] + fine[2 * x + 1]);
        if (level.width % 2)
            sums[level.width / 2] += factor * fine[level.width - 1];
    }
}

KERNEL static void spread_blocks(Level level, const float *coarse, float *restrict fine) {
    for (int y = 0; y < level.height; y++, fine += level.width) {
        const float *blocks = coarse + (size_t)(y / 2) * level.coarser->width;
        for (int x = 0; x < level.width / 2; x++) {
            fine[2 * x] += blocks[x];
            fine[2 * x + 1] += blocks[x];
        }
        if (level.width % 2)
            fine[level.width - 1] += blocks[level.width / 2];
    }
}

/* A block's links are those that leave it. Constant blocks overstate a smooth field's energy
 * twofold, so the links are scaled down, though by less, to keep the cycle positive definite. */
static void coarsen(Level *level, Arena *arena) {
    const float link_scale = 0.6f;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)PIXELS(*level); i++) {
        float diagonal = level->trust[i] + level->across[i] + level->across[i - 1] +
                         level->down[i] + level->down[i - level->width];
        level->relaxation[i] = diagonal > 1e-30f ? DAMPING / diagonal : 0;
    }
    if (PIXELS(*level) == 1)
        return;
    Level *coarser = level_new((level->width + 1) / 2, (level->height + 1) / 2, arena);
    level->coarser = coarser;
    add_blocks(*level, level->trust, 1, coarser->trust);
    for (int y = 0; y < level->height; y++) {
        size_t row = (size_t)y * level->width, block_row = (size_t)(y / 2) * coarser->width;
        for (int x = 1; x < level->width; x += 2)
            coarser->across[block_row + x / 2] += link_scale * level->across[row + x];
        for (int x = 0; y % 2 && x < level->width; x++)
            coarser->down[block_row + x / 2] += link_scale * level->down[row + x];
    }
    coarsen(coarser, arena);
}

/* One symmetric V-cycle, from level->load to level->guess. */
static void cycle(const Level *level) {
    relax_from_zero(*level, level->spare);
    relax(*level, level->spare, level->guess);
    if (level->coarser) {
        multiply(*level, level->guess, level->spare);
        add_scaled(level->spare, level->load, -1, PIXELS(*level));
        memset(level->coarser->load, 0, PIXELS(*level->coarser) * sizeof(float));
        add_blocks(*level, level->spare, -1, level->coarser->load);
        cycle(level->coarser);
        spread_blocks(*level, level->coarser->guess, level->guess);
    }
    relax(*level, level->guess, level->spare);
    relax(*level, level->spare, level->guess);
}

static Level *finest_level(const Field *field, Arena *arena) {
    Level *level = level_new(field->width, field->height, arena);
    size_t count = PIXELS(*field), width = field->width;
    memcpy(level->trust, field->trust, count * sizeof(float));
    memcpy(level->down, field->down, (count - width) * sizeof(float));
    for (size_t row = 0; row < count; row += width)
        memcpy(level->across + row, field->across + row, (width - 1) * sizeof(float));
    coarsen(level, arena);
    return level;
}

/* Sets the solution to the best constant, and the load to its residual. */
static void start_flat(const Field *field, const Level *level, float *solution) {
    size_t count = PIXELS(*field), width = field->width;
    double sum = 0, weight = 0;
    for (size_t i = 0; i < count; i++) {
        sum += field->trust[i] * field->target[i];
        weight += field->trust[i];
    }
    float mean = weight > 0 ? (float)(sum / weight) : 0;
    for (size_t i = 0; i < count; i++) {
        solution[i] = mean;
        level->load[i] = field->trust[i] * (field->target[i] - mean);
    }
    for (size_t i = 0; field->step_across && i < count; i++) {
        float right = level->across[i] > 0 ? level->across[i] * field->step_across[i] : 0;
        float below = level->down[i] > 0 ? level->down[i] * field->step_down[i] : 0;
        level->load[i] -= right + below;
        level->load[i + 1] += right;
        level->load[i + width] += below;
    }
}

KERNEL static void turn(float *restrict direction, const float *toward, float keep, size_t count) {
    for (size_t i = 0; i < count; i++)
        direction[i] = toward[i] + keep * direction[i];
}

Plane field_solve(const Field *field, float tolerance, Arena *arena) {
    Plane solution = plane_new(arena, field->width, field->height);
    ArenaMark mark = arena_mark(arena);
    Level *level = finest_level(field, arena);
    start_flat(field, level, solution.values);
    size_t count = PIXELS(*field);
    float *direction = padded(level, arena);
    float enough = 0, last_energy = INFINITY;
    for (int step = 0; step < MOST_STEPS; step++) {
        cycle(level); /* the guess now estimates the error */
        float error = dot(level->guess, level->guess, count);
        float energy = dot(level->guess, level->load, count);
        if (step == 0)
            enough = tolerance * tolerance * error;
        if (error <= enough || !(energy > 0))
            break;
        turn(direction, level->guess, energy / last_energy, count);
        multiply(*level, direction, level->spare);
        float curvature = dot(direction, level->spare, count);
        if (!(curvature > 0))
            break;
        add_scaled(solution.values, direction, energy / curvature, count);
        add_scaled(level->load, level->spare, -energy / curvature, count);
        last_energy = energy;
    }
    arena_rewind(arena, mark);
    return solution;
}
