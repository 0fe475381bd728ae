#include "tasks/depth/published/mrf.h"

#include "base/simd.h"
#include "solve/multiscale.h"
#include "tasks/depth/published/patch_model.h"

#include <stdlib.h>

typedef struct {
    PatchModel patches;
    int scales;
    const float *link_weights;
} Mrf;

/* The field counts neighbouring patches as independent evidence, which they are not, and counts a
 * coarse link at each of the 9 or 81 patches under it. At full strength the links would flatten the
 * scene, so each scale's are weakened. */
typedef struct {
    float least_spread, link_strengths[MULTISCALE_MOST_SCALES];
} Potential;

static const Potential GAUSSIAN = {1e-4f, {0.2f, 0.02f, 0.002f}};
static const Potential LAPLACIAN = {1e-2f, {0.2f, 0.02f, 0.002f}};

void mrf_save_links(const float *weights, int scales, Section model) {
    if (scales)
        section_put(section_add(model, "links"), "spread_weights",
                    (Array){ARRAY_F32, 3, {scales, PATCH_ROWS, LINK_WEIGHTS}, weights});
}

static bool load(Section model, Arena *arena, const void **state, Error *error) {
    Mrf *mrf = NEW_ZERO(arena, Mrf, 1);
    *state = mrf;
    if (!patch_model_load(model, false, &mrf->patches, error))
        return false;
    if (!section_has(model, "links"))
        return true;
    mrf->scales = mrf->patches.layout.scales;
    Section links;
    Array weights = {ARRAY_F32, 3, {mrf->scales, PATCH_ROWS, LINK_WEIGHTS}, NULL};
    if (!section_find(model, "links", &links, error) ||
        !section_get(links, "spread_weights", &weights, error))
        return false;
    mrf->link_weights = weights.data;
    return true;
}

static const float *weigh_links(const Mrf *mrf, const Potential *potential, FilterCells cells,
                                Arena *arena) {
    float *links = NEW_ZERO(arena, float, PIXELS(cells) * mrf->scales * LINK_DIRECTIONS);
    const float *histograms = patch_histograms(cells, arena);
#pragma omp parallel for schedule(static)
    for (int row = 0; row < mrf->scales * PATCH_ROWS; row++) {
        int scale = row / PATCH_ROWS, y = row % PATCH_ROWS;
        const float *weights = mrf->link_weights + (size_t)row * LINK_WEIGHTS;
        for (int i = 0; i < cells.width * LINK_DIRECTIONS; i++) {
            int x = i / LINK_DIRECTIONS, direction = i % LINK_DIRECTIONS;
            if (!multiscale_has_link(cells.width, PATCH_ROWS, scale, direction, x, y))
                continue;
            float contrast[FILTER_HISTOGRAMS];
            size_t patch = (size_t)row * cells.width + x;
            patch_contrast(histograms, patch,
                           patch + multiscale_offset(cells.width, scale, direction), contrast);
            float spread = dot(contrast, weights, FILTER_HISTOGRAMS) + weights[FILTER_HISTOGRAMS];
            links[((scale * LINK_DIRECTIONS + direction) * PATCH_ROWS + y) * cells.width + x] =
                potential->link_strengths[scale] / MAX(spread, potential->least_spread);
        }
    }
    return links;
}

/* Leaves the patches' spreads in `spreads`. */
static Multiscale build_field(const Mrf *mrf, const Potential *potential, Image photo, Arena *arena,
                              Plane *spreads) {
    FilterCells cells = filter_bank_pool(patch_image(photo, arena), PATCH_SIDE, mrf->scales, arena);
    Patches patches = patches_from_cells(cells, arena);
    float *target = NEW(arena, float, PIXELS(cells)), *trust = NEW(arena, float, PIXELS(cells));
    *spreads = plane_new(arena, cells.width, cells.height);
    for (int y = 0, i = 0; y < cells.height; y++) {
        for (int x = 0; x < cells.width; x++, i++) {
            PatchGuess guess = patch_model_guess(&mrf->patches, patches, x, y, NULL);
            target[i] = guess.log_depth;
            spreads->values[i] = MAX(guess.spread, potential->least_spread);
            trust[i] = 1 / spreads->values[i];
        }
    }
    const float *links = mrf->scales ? weigh_links(mrf, potential, cells, arena) : NULL;
    return (Multiscale){cells.width, cells.height, mrf->scales, target, trust, links};
}

static bool estimate_gaussian(const void *state, const Query *query, Arena *arena,
                              DepthEstimate *estimate, Error *error) {
    (void)error;
    Multiscale field = build_field(state, &GAUSSIAN, query->photo, arena, &estimate->sigma);
    estimate->log_depth = multiscale_gaussian(&field, arena);
    for (size_t i = 0; i < PIXELS(field); i++)
        estimate->sigma.values[i] = (float)M_LOG10E * sqrtf(estimate->sigma.values[i]);
    return true;
}

static bool estimate_laplacian(const void *state, const Query *query, Arena *arena,
                               DepthEstimate *estimate, Error *error) {
    (void)error;
    Multiscale field = build_field(state, &LAPLACIAN, query->photo, arena, &estimate->sigma);
    estimate->log_depth = multiscale_laplacian(&field, 1e-4f, arena);
    for (size_t i = 0; i < PIXELS(field); i++)
        estimate->sigma.values[i] = sigma_of_mean_error(estimate->sigma.values[i]);
    return true;
}

const DepthMethod GAUSSIAN_METHOD = {"gaussian", load, estimate_gaussian};
const DepthMethod LAPLACIAN_METHOD = {"laplacian", load, estimate_laplacian};
