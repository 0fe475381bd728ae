#include "tasks/scene/light/descriptor.h"

#include "base/simd.h"

#include <math.h>

/* Over ordinary photographs, the counts then vary as much as the layout. */
static const float EVEN_COUNT_WEIGHT = 0.85f, ODD_COUNT_WEIGHT = 0.5f;
/* Lopsidedness is slight, yet tells much about the stage. */
static const float ODD_EMPHASIS = 1.3f;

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
    SceneFeatures *features = NEW_ZERO(arena, SceneFeatures, 1);
    ArenaMark mark = arena_mark(arena);
    CellPyramid pyramid = cell_pyramid(photo, arena);
    FisherCode *code = NEW(arena, FisherCode, 1);
    fisher_encode(coder, &pyramid, code);
    round_to_bytes(code->vector, FISHER_DIMS, FISHER_STEPS, features->fisher);
    layout_describe(&pyramid, features->even, features->odd);
    line_layout(&pyramid, features->even + LAYOUT_DIMS, features->odd + LAYOUT_DIMS, arena);
    add_scaled(features->even + LAYOUT_DIMS + LINE_DIMS, code->even, EVEN_COUNT_WEIGHT,
               FISHER_EVEN_COUNTS);
    add_scaled(features->odd + LAYOUT_DIMS + LINE_DIMS, code->odd, ODD_COUNT_WEIGHT,
               FISHER_ODD_COUNTS);
    arena_rewind(arena, mark);
    return features;
}

bool outliner_load(Section section, Outliner *outliner, Error *error) {
    Section even, odd;
    if (!section_find(section, "even", &even, error) ||
        !section_find(section, "odd", &odd, error) ||
        !projection_load(even, EVEN_DIMS, &outliner->even, error) ||
        !projection_load(odd, ODD_DIMS, &outliner->odd, error))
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
    round_to_bytes(odd, OUTLINE_ODD, ODD_EMPHASIS * OUTLINE_STEPS, outline.odd);
    return outline;
}
