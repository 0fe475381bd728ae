#include "tasks/edges/neural/traits.h"

#include "base/numeric.h"

Matrix kind_sources(const NeuralPass *pass) {
    size_t count = KIND_TAPS * pass->features.columns / ENCODER_TAPS;
    Matrix last = matrix_columns(pass->features, pass->features.columns - count, count);
    return matrix_rows(last, 1, last.rows - 1);
}

float kind_length(const float *kind) {
    return sqrtf(dot(kind, kind, KIND_DIMS) + 1e-6F);
}

float kinship(const float *one, const float *other) {
    return dot(one, other, KIND_DIMS) / (kind_length(one) * kind_length(other));
}

static const float *token_traits(const NeuralPass *pass, const Projection *kinds, Arena *arena) {
    Matrix sources = kind_sources(pass);
    float *tokens = NEW(arena, float, sources.rows *TILE_TRAITS);
#pragma omp parallel for
    for (size_t i = 0; i < sources.rows; i++) {
        float *kind = tokens + i * TILE_TRAITS;
        project(kinds, matrix_row(sources, i), kind);
        kind[TRAIT_KIND_SQUARED] = dot(kind, kind, KIND_DIMS);
    }
    return tokens;
}

/* By runs of pixels that have one region and one token. */
static Traits sum_over_tiles(Regions regions, Size grid, const float *tokens, Arena *arena) {
    float *sums = NEW_ZERO(arena, float, (size_t)regions.count *TILE_TRAITS);
    LabelMap map = regions.map;
    for (size_t y = 0; y < (size_t)map.height; y++) {
        const int32_t *ids = map.ids + y * map.width;
        const float *token = tokens + y * grid.height / map.height * grid.width * TILE_TRAITS;
        for (size_t column = 0, x = 0; column < (size_t)grid.width; column++, token += TILE_TRAITS)
            for (size_t end = (column + 1) * map.width / grid.width, start = x; start < end;
                 start = x) {
                while (x < end && ids[x] == ids[start])
                    x++;
                add_scaled(sums + (size_t)ids[start] * TILE_TRAITS, token, (float)(x - start),
                           TILE_TRAITS);
            }
    }
    return (Traits){TILE_TRAITS, sums};
}

void traits_measure(const NeuralPass *pass, const Projection *kinds, Fragments *fragments,
                    Arena *arena) {
    Mosaic *mosaic = &fragments->mosaic;
    Traits tiles =
        sum_over_tiles(fragments->regions, pass->grid, token_traits(pass, kinds, arena), arena);
    float *steps = NEW(arena, float, mosaic->arc_count);
    for (int i = 0; i < mosaic->arc_count; i++) {
        const Arc *arc = &mosaic->arcs[i];
        steps[i] = arc->sums[ARC_LENGTH] * (1 - kinship(traits_of(tiles, arc->tiles.first),
                                                        traits_of(tiles, arc->tiles.second)));
    }
    mosaic->tile_traits = tiles;
    mosaic->arc_traits = (Traits){1, steps};
}
