#include "tasks/edges/neural/traits.h"

#include "base/numeric.h"
#include "tasks/edges/cues.h"

/* The last tap of each token, folded to TRAITS values of unit length. */
static float *fold_tokens(const NeuralPass *pass, Arena *arena) {
    size_t width = pass->features.columns / ENCODER_TAPS;
    Matrix last = matrix_columns(pass->features, pass->features.columns - width, width);
    float *tokens = NEW_ZERO(arena, float, PIXELS(pass->grid) * TRAITS);
    for (size_t i = 0; i < PIXELS(pass->grid); i++) {
        const float *row = matrix_row(last, i + 1);
        float scale = 1 / sqrtf(dot(row, row, width) + 1e-6F);
        for (size_t start = 0; start < width; start += TRAITS)
            add_scaled(tokens + i * TRAITS, row + start, scale, MIN(TRAITS, width - start));
    }
    return tokens;
}

float *region_traits(const NeuralPass *pass, Regions regions, Arena *arena) {
    const float *tokens = fold_tokens(pass, arena);
    float *traits = NEW_ZERO(arena, float, (size_t)regions.count *TRAITS);
    LabelMap map = regions.map;
    Size grid = pass->grid;
    for (int y = 0; y < map.height; y++) {
        const int32_t *ids = map.ids + (size_t)y * map.width;
        for (int start = 0, end = 0; start < map.width; start = end) {
            size_t column = (size_t)start * grid.width / map.width;
            int limit = (int)(((column + 1) * map.width + grid.width - 1) / grid.width);
            while (end < limit && ids[end] == ids[start])
                end++;
            size_t token = (size_t)y * grid.height / map.height * grid.width + column;
            add_scaled(traits + (size_t)ids[start] * TRAITS, tokens + token * TRAITS,
                       (float)(end - start), TRAITS);
        }
    }
    return traits;
}

enum { CUE_COSINE = ARC_DIMS, CUE_SMALL_UNITY, CUE_LARGE_UNITY, NEURAL_DIMS };

static float *describe(Mosaic mosaic, int dims, Arena *arena) {
    float *rows = arc_cues(mosaic, dims, arena), *lengths = NEW(arena, float, mosaic.tile_count);
    for (size_t i = 0; i < (size_t)mosaic.tile_count; i++)
        lengths[i] =
            sqrtf(dot(mosaic.traits + i * TRAITS, mosaic.traits + i * TRAITS, TRAITS)) + 1e-6F;
    for (int i = 0; i < mosaic.arc_count; i++) {
        IdPair sides = arc_sides(mosaic, i);
        size_t small = sides.first, large = sides.second;
        float *row = rows + (size_t)i * dims;
        row[CUE_COSINE] =
            dot(mosaic.traits + small * TRAITS, mosaic.traits + large * TRAITS, TRAITS) /
            (lengths[small] * lengths[large]);
        row[CUE_SMALL_UNITY] = lengths[small] / mosaic.tiles[small].sums[TILE_AREA];
        row[CUE_LARGE_UNITY] = lengths[large] / mosaic.tiles[large].sums[TILE_AREA];
    }
    return rows;
}

const CueSet NEURAL_CUES = {NEURAL_DIMS, describe};
