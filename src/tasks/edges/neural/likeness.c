#include "tasks/edges/neural/likeness.h"

#include "base/numeric.h"
#include "tasks/edges/cues.h"
#include "tasks/edges/neural/traits.h"

#include <assert.h>

/* The trees see this many of a kind's components themselves. */
enum { SHOWN_DIMS = 8, SIDE_CUES = 4 + SHOWN_DIMS, NEURAL_DIMS = ARC_DIMS + 3 + 2 * SIDE_CUES };

typedef struct {
    float means[TILE_TRAITS];
    float kind_length, kind_spread;
    float nearest[2]; /* the two highest kinships among its neighbours */
} Side;

static void note_neighbour(Side *side, float kin) {
    side->nearest[1] = CLAMP(kin, side->nearest[1], side->nearest[0]);
    side->nearest[0] = MAX(side->nearest[0], kin);
}

static const Side *summarise(Mosaic mosaic, float *kinships, Arena *arena) {
    Side *sides = NEW(arena, Side, mosaic.tile_count);
    for (int i = 0; i < mosaic.tile_count; i++) {
        const float *sums = traits_of(mosaic.tile_traits, i);
        Side *side = &sides[i];
        float *means = side->means;
        *side = (Side){.nearest = {-1, -1}};
        add_scaled(means, sums, 1 / mosaic.tiles[i].sums[TILE_AREA], TILE_TRAITS);
        side->kind_length = kind_length(means);
        side->kind_spread = spread_about(means[TRAIT_KIND_SQUARED], means, KIND_DIMS);
    }
    for (int i = 0; i < mosaic.arc_count; i++) {
        const Arc *arc = &mosaic.arcs[i];
        Side *one = &sides[arc->tiles.first], *other = &sides[arc->tiles.second];
        kinships[i] = kinship(one->means, other->means);
        note_neighbour(one, kinships[i]);
        note_neighbour(other, kinships[i]);
    }
    return sides;
}

static float *put_side(float *cue, const Side *side, float kin, float distance) {
    *cue++ = side->kind_length;
    *cue++ = side->kind_spread;
    *cue++ = distance / (side->kind_spread + 1);
    *cue++ = kin - side->nearest[kin >= side->nearest[0]];
    for (int i = 0; i < SHOWN_DIMS; i++)
        *cue++ = side->means[TRAIT_KIND + i];
    return cue;
}

static float *describe(Mosaic mosaic, int dims, Arena *arena) {
    float *rows = arc_cues(mosaic, dims, arena), *kinships = NEW(arena, float, mosaic.arc_count);
    const Side *sides = summarise(mosaic, kinships, arena);
    for (int i = 0; i < mosaic.arc_count; i++) {
        IdPair tiles = arc_sides(mosaic, i);
        const Side *small = &sides[tiles.first], *large = &sides[tiles.second];
        float *cue = rows + (size_t)i * dims + ARC_DIMS, length = mosaic.arcs[i].sums[ARC_LENGTH];
        float distance = distance_between(small->means, large->means, KIND_DIMS);
        *cue++ = *traits_of(mosaic.arc_traits, i) / length;
        *cue++ = kinships[i];
        *cue++ = distance;
        cue = put_side(put_side(cue, small, kinships[i], distance), large, kinships[i], distance);
        assert(cue == rows + (size_t)(i + 1) * dims);
    }
    return rows;
}

const CueSet NEURAL_CUES = {NEURAL_DIMS, describe};
