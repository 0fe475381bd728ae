#include "tasks/edges/neural/cohesion.h"

#include "base/numeric.h"

static const float LEAST_RESEMBLANCE = 0.3F;
/* In log odds. A sure boundary stays, as between two people who touch. */
static const float LARGEST_SHIFT = 2;

bool cohesion_load(Section section, Cohesion *cohesion, Error *error) {
    Array prototypes = {ARRAY_F32, 2, {PROTOTYPES, KIND_DIMS}, NULL};
    Array weights = {ARRAY_F32, 1, {PROTOTYPES}, NULL};
    if (!section_get(section, "prototypes", &prototypes, error) ||
        !section_get(section, "weights", &weights, error))
        return false;
    *cohesion = (Cohesion){prototypes.data, weights.data};
    return true;
}

void cohesion_save(const Cohesion *cohesion, Section section) {
    section_put(section, "prototypes",
                (Array){ARRAY_F32, 2, {PROTOTYPES, KIND_DIMS}, cohesion->prototypes});
    section_put(section, "weights", (Array){ARRAY_F32, 1, {PROTOTYPES}, cohesion->weights});
}

void shared_resemblances(const float *prototypes, const float *one, const float *other,
                         float *resemblances) {
    float one_scale = 1 / kind_length(one), other_scale = 1 / kind_length(other);
    for (size_t i = 0; i < PROTOTYPES; i++) {
        const float *prototype = prototypes + i * KIND_DIMS;
        float cosine = fminf(one_scale * dot(one, prototype, KIND_DIMS),
                             other_scale * dot(other, prototype, KIND_DIMS));
        resemblances[i] = MAX(cosine - LEAST_RESEMBLANCE, 0);
    }
}

void cohesion_apply(const Cohesion *cohesion, Merging *merging, int arc_count, Arena *arena) {
    Mosaic mosaic = merging->mosaic;
    float *factors = NEW(arena, float, mosaic.arc_count), resemblances[PROTOTYPES];
    for (int i = 0; i < mosaic.arc_count; i++) {
        IdPair tiles = mosaic.arcs[i].tiles;
        shared_resemblances(cohesion->prototypes, traits_of(mosaic.tile_traits, tiles.first),
                            traits_of(mosaic.tile_traits, tiles.second), resemblances);
        float shift = dot(cohesion->weights, resemblances, PROTOTYPES);
        factors[i] = expf(fmaxf(fminf(shift, 0), -LARGEST_SHIFT));
    }
    for (int i = 0; i < arc_count; i++)
        if (merging->arc_places[i] >= 0) {
            float belief = merging->beliefs[i], lowered = belief * factors[merging->arc_places[i]];
            merging->beliefs[i] = lowered / (lowered + (1 - belief));
        }
}
