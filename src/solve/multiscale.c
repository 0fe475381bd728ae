#include "solve/multiscale.h"

#include "base/numeric.h"
#include "base/simd.h"

#include <string.h>

enum {
    MOST_KINDS = MULTISCALE_MOST_SCALES * LINK_DIRECTIONS,
    MOST_GRADIENT_STEPS = 2000,
    MOST_PRIMAL_DUAL_STEPS = 20000,
    STEPS_A_CHECK = 25,
};

/* Arrays have margins of zeros, and links are zero where there are none, so that every loop runs
 * over the grid as one line. A kind of link is a scale and a direction. */
typedef struct {
    ptrdiff_t width, count;
    int scales, kinds;
    float *links[MOST_KINDS], *flows[MOST_KINDS];
    int offsets[MOST_KINDS];
    float *means[MULTISCALE_MOST_SCALES]; /* the first is the vector to multiply */
    float *sums[MULTISCALE_MOST_SCALES];  /* the first is the product */
} Grid;

static float *padded(const Grid *grid, Arena *arena) {
    size_t margin = round_up(multiscale_side(MULTISCALE_MOST_SCALES - 1) * grid->width, LANES);
    return NEW_ZERO(arena, float, grid->count + 2 * margin) + margin;
}

static Grid grid_of(const Multiscale *field, Arena *arena) {
    Grid grid = {.width = field->width,
                 .count = (ptrdiff_t)PIXELS(*field),
                 .scales = field->scales,
                 .kinds = field->scales * LINK_DIRECTIONS};
    for (int scale = 0; scale < MULTISCALE_MOST_SCALES; scale++) {
        grid.means[scale] = padded(&grid, arena);
        grid.sums[scale] = padded(&grid, arena);
    }
    for (int kind = 0; kind < grid.kinds; kind++) {
        int scale = kind / LINK_DIRECTIONS, direction = kind % LINK_DIRECTIONS;
        grid.offsets[kind] = multiscale_offset(field->width, scale, direction);
        grid.links[kind] = padded(&grid, arena);
        grid.flows[kind] = padded(&grid, arena);
        for (int y = 0, i = 0; y < field->height; y++)
            for (int x = 0; x < field->width; x++, i++)
                if (multiscale_has_link(field->width, field->height, scale, direction, x, y))
                    grid.links[kind][i] = field->links[kind * grid.count + i];
    }
    return grid;
}

static INLINE float mean_of_nine(const float *at, ptrdiff_t across, ptrdiff_t down) {
    return (1 / 9.f) * ((at[-down - across] + at[-down] + at[-down + across]) +
                        (at[-across] + at[0] + at[across]) +
                        (at[down - across] + at[down] + at[down + across]));
}

static INLINE void fill_means(const Grid *grid) {
    for (int scale = 1; scale < grid->scales; scale++) {
        ptrdiff_t stride = multiscale_side(scale - 1), down = stride * grid->width;
        const float *fine = grid->means[scale - 1];
        float *coarse = grid->means[scale];
#pragma omp simd
        for (ptrdiff_t i = 0; i < grid->count; i++)
            coarse[i] = mean_of_nine(fine + i, stride, down);
    }
}

/* The transpose of the links' differences, applied to the flows. With a `sign` of 1 in place of -1
 * it is that of their absolute values. */
static INLINE void collect_flows(const Grid *grid, float sign) {
    for (int scale = grid->scales - 1; scale >= 0; scale--) {
        const float *across = grid->flows[2 * scale], *down = grid->flows[2 * scale + 1];
        ptrdiff_t side = multiscale_side(scale), below = side * grid->width;
        float *sums = grid->sums[scale];
#pragma omp simd
        for (ptrdiff_t i = 0; i < grid->count; i++)
            sums[i] = (across[i] + down[i]) + sign * (across[i - side] + down[i - below]);
        if (scale + 1 == grid->scales)
            continue;
        const float *coarser = grid->sums[scale + 1];
#pragma omp simd
        for (ptrdiff_t i = 0; i < grid->count; i++)
            sums[i] += mean_of_nine(coarser + i, side, below);
    }
}

/* For each unknown, the links' weights times how much it counts in them. */
static float *link_totals(const Grid *grid, Arena *arena) {
    for (int kind = 0; kind < grid->kinds; kind++)
        memcpy(grid->flows[kind], grid->links[kind], grid->count * sizeof(float));
    collect_flows(grid, 1);
    for (int kind = 0; kind < grid->kinds; kind++)
        memset(grid->flows[kind], 0, grid->count * sizeof(float));
    return NEW_COPY(arena, float, grid->sums[0], grid->count);
}

/* sums[0] = the links' part of the matrix, times means[0]. */
KERNEL static void multiply_links(const Grid *grid) {
    fill_means(grid);
    for (int kind = 0; kind < grid->kinds; kind++) {
        const float *here = grid->means[kind / 2], *there = here + grid->offsets[kind];
        const float *links = grid->links[kind];
        float *flows = grid->flows[kind];
#pragma omp simd
        for (ptrdiff_t i = 0; i < grid->count; i++)
            flows[i] = links[i] * (here[i] - there[i]);
    }
    collect_flows(grid, -1);
}

Plane multiscale_gaussian(const Multiscale *field, Arena *arena) {
    size_t count = PIXELS(*field);
    Plane solution = {field->width, field->height, NEW_COPY(arena, float, field->target, count)};
    if (field->scales == 0)
        return solution;
    ArenaMark mark = arena_mark(arena);
    Grid grid = grid_of(field, arena);
    float *inverse = link_totals(&grid, arena), *direction = grid.means[0], *product = grid.sums[0];
    float *residual = NEW(arena, float, count), *scaled = NEW(arena, float, count);
    memcpy(direction, field->target, count * sizeof(float));
    multiply_links(&grid);
    for (size_t i = 0; i < count; i++) {
        inverse[i] = 1 / (inverse[i] + field->trust[i]);
        residual[i] = -product[i];
    }
    float enough = 0, last_energy = INFINITY;
    for (int step = 0; step < MOST_GRADIENT_STEPS; step++) {
        for (size_t i = 0; i < count; i++)
            scaled[i] = inverse[i] * residual[i];
        float energy = dot(scaled, residual, count), keep = energy / last_energy;
        if (step == 0)
            enough = 1e-12f * energy + 1e-30f;
        if (!(energy > enough))
            break;
        for (size_t i = 0; i < count; i++)
            direction[i] = scaled[i] + keep * direction[i];
        multiply_links(&grid);
        for (size_t i = 0; i < count; i++)
            product[i] += field->trust[i] * direction[i];
        float length = energy / dot(direction, product, count);
        add_scaled(solution.values, direction, length, count);
        add_scaled(residual, product, -length, count);
        last_energy = energy;
    }
    arena_rewind(arena, mark);
    return solution;
}

/* The dual variables are the grid's flows, each bounded by its link's weight. */
typedef struct {
    const float *target, *trust;
    float *steps;  /* of each unknown */
    float balance; /* of the flows' steps against those: one over the moves that x has to make */
    float *iterate;
    float *solution; /* the iterate before it is over-relaxed */
} Saddle;

static const float RELAXATION = 1.9f;

KERNEL static void primal_dual_step(const Grid *grid, Saddle saddle) {
    collect_flows(grid, -1);
    const float *pull = grid->sums[0];
    float *ahead = grid->means[0];
#pragma omp simd
    for (ptrdiff_t i = 0; i < grid->count; i++) {
        float before = saddle.iterate[i], moved = before - saddle.steps[i] * pull[i];
        float reach = saddle.steps[i] * saddle.trust[i], wish = saddle.target[i] - moved;
        float after = moved + CLAMP(wish, -reach, reach);
        saddle.solution[i] = after;
        ahead[i] = after + (after - before);
        saddle.iterate[i] = before + RELAXATION * (after - before);
    }
    fill_means(grid);
    for (int kind = 0; kind < grid->kinds; kind++) {
        const float *here = grid->means[kind / 2], *there = here + grid->offsets[kind];
        const float *links = grid->links[kind];
        float *flows = grid->flows[kind];
#pragma omp simd
        for (ptrdiff_t i = 0; i < grid->count; i++) {
            float limit = links[i];
            float wish = flows[i] + 0.5f * saddle.balance * limit * (here[i] - there[i]);
            flows[i] += RELAXATION * (CLAMP(wish, -limit, limit) - flows[i]);
        }
    }
}

/* Compares the objective with the flows' lower bound on it, among the x within `reach` of the
 * solution. Over-relaxed flows can pass their limits, so the bound takes copies within them. */
KERNEL static bool gap_is_within(const Grid *grid, const Grid *spare, Saddle saddle, float reach,
                                 float tolerance) {
    float *costs = spare->means[0], *gaps = spare->means[1];
    memcpy(grid->means[0], saddle.solution, grid->count * sizeof(float));
    memset(costs, 0, grid->count * sizeof(float));
    memset(gaps, 0, grid->count * sizeof(float));
    fill_means(grid);
    for (int kind = 0; kind < grid->kinds; kind++) {
        const float *here = grid->means[kind / 2], *there = here + grid->offsets[kind];
        const float *links = grid->links[kind], *flows = grid->flows[kind];
        float *bounded = spare->flows[kind];
#pragma omp simd
        for (ptrdiff_t i = 0; i < grid->count; i++) {
            float limit = links[i], flow = flows[i], difference = here[i] - there[i];
            bounded[i] = CLAMP(flow, -limit, limit);
            costs[i] += limit * fabsf(difference);
            gaps[i] += limit * fabsf(difference) - bounded[i] * difference;
        }
    }
    collect_flows(spare, -1);
    double objective = 0, gap = 0;
    for (ptrdiff_t i = 0; i < grid->count; i++) {
        float move = saddle.solution[i] - saddle.target[i], pull = spare->sums[0][i];
        float trust = saddle.trust[i], cost = trust * fabsf(move);
        float best = pull > trust    ? move - reach
                     : pull < -trust ? move + reach
                                     : CLAMP(0, move - reach, move + reach);
        objective += costs[i] + cost;
        gap += gaps[i] + cost - trust * fabsf(best) + pull * (move - best);
    }
    return !(gap > tolerance * objective);
}

Plane multiscale_laplacian(const Multiscale *field, float tolerance, Arena *arena) {
    size_t count = PIXELS(*field);
    Plane solution = {field->width, field->height, NEW_COPY(arena, float, field->target, count)};
    float least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, field->target[i]);
        most = MAX(most, field->target[i]);
    }
    float span = most - least;
    if (field->scales == 0 || !(span > 1e-6f))
        return solution;
    ArenaMark mark = arena_mark(arena);
    Grid grid = grid_of(field, arena), spare = grid_of(field, arena);
    Saddle saddle = {field->target,
                     field->trust,
                     link_totals(&grid, arena),
                     80 / span,
                     NEW_COPY(arena, float, field->target, count),
                     solution.values};
    for (size_t i = 0; i < count; i++)
        saddle.steps[i] = 1 / (saddle.balance * (saddle.steps[i] + 0.01f * field->trust[i]));
    for (int step = 1; step <= MOST_PRIMAL_DUAL_STEPS; step++) {
        primal_dual_step(&grid, saddle);
        if (step % STEPS_A_CHECK == 0 && gap_is_within(&grid, &spare, saddle, span / 25, tolerance))
            break;
    }
    arena_rewind(arena, mark);
    return solution;
}
