#include "tasks/scene/descriptor.h"

#include "base/simd.h"

#include <math.h>

/* Over ordinary photographs, the counts then vary as much as the layout. */
static const float COUNT_WEIGHT = 0.85f;

KERNEL static void round_kernel(const float *restrict values, size_t count, float steps,
                                int8_t *restrict bytes) {
    for (size_t i = 0; i < count; i++) {
        float scaled = values[i] * steps;
        scaled = scaled > -INT8_MAX ? scaled : -INT8_MAX;
        bytes[i] = (int8_t)rintf(scaled < INT8_MAX ? scaled : INT8_MAX);
    }
}

void round_to_bytes(const float *values, size_t count, float steps, int8_t *bytes) {
    round_kernel(values, count, steps, bytes);
}

SceneFeatures *scene_features(const FisherCoder *coder, Image photo, Arena *arena) {
    SceneFeatures *features = NEW(arena, SceneFeatures, 1);
    ArenaMark mark = arena_mark(arena);
    CellPyramid pyramid = cell_pyramid(photo, arena);
    float *vector = NEW(arena, float, FISHER_DIMS), *counts = features->even + LAYOUT_DIMS;
    fisher_encode(coder, &pyramid, vector, counts);
    round_to_bytes(vector, FISHER_DIMS, FISHER_STEPS, features->fisher);
    for (int i = 0; i < FISHER_COUNT_DIMS; i++)
        counts[i] *= COUNT_WEIGHT;
    layout_describe(&pyramid, features->even, features->odd);
    arena_rewind(arena, mark);
    return features;
}

bool outliner_load(Section section, Outliner *outliner, Error *error) {
    Section even, odd;
    if (!section_find(section, "even", &even, error) ||
        !section_find(section, "odd", &odd, error) ||
        !projection_load(even, EVEN_DIMS, &outliner->even, error) ||
        !projection_load(odd, LAYOUT_DIMS, &outliner->odd, error))
        return false;
    if (outliner->even.components != OUTLINE_EVEN || outliner->odd.components != OUTLINE_ODD)
        return fail(error, "an outline must have %d + %d components", OUTLINE_EVEN, OUTLINE_ODD);
    return true;
}

void outliner_save(const Outliner *outliner, Section section) {
    projection_save(&outliner->even, section_add(section, "even"));
    projection_save(&outliner->odd, section_add(section, "odd"));
}

Outline scene_outline(const Outliner *outliner, const SceneFeatures *features) {
    float even[OUTLINE_EVEN], odd[OUTLINE_ODD];
    project(&outliner->even, features->even, even);
    project(&outliner->odd, features->odd, odd);
    Outline outline;
    round_to_bytes(even, OUTLINE_EVEN, OUTLINE_STEPS, outline.even);
    round_to_bytes(odd, OUTLINE_ODD, OUTLINE_STEPS, outline.odd);
    return outline;
}
