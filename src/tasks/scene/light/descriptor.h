/* What `fisher` sees of a photograph: a Fisher vector, and a short outline that PCA
 * makes from the layouts of cells and of lines, and the words' counts. Both are rounded to bytes.
 */
#pragma once

#include "tasks/scene/light/fisher.h"
#include "tasks/scene/light/line_layout.h"

enum {
    EVEN_DIMS = LAYOUT_DIMS + LINE_DIMS + FISHER_EVEN_COUNTS,
    ODD_DIMS = LAYOUT_DIMS + LINE_DIMS + FISHER_ODD_COUNTS,
    OUTLINE_EVEN = 80,
    OUTLINE_ODD = 48,
    FISHER_STEPS = 1000, /* to a unit */
    OUTLINE_STEPS = 80,
};

/* A mirror leaves all of it as it is but `odd`, which it negates. */
typedef struct {
    int8_t fisher[FISHER_DIMS];
    float even[EVEN_DIMS], odd[ODD_DIMS];
} SceneFeatures;

typedef struct {
    int8_t even[OUTLINE_EVEN], odd[OUTLINE_ODD];
} Outline;

typedef struct {
    Projection even, odd;
} Outliner;

SceneFeatures *scene_features(const FisherCoder *coder, Image photo, Arena *arena);

bool outliner_load(Section section, Outliner *outliner, Error *error);
void outliner_save(const Outliner *outliner, Section section);
Outline scene_outline(const Outliner *outliner, const SceneFeatures *features);

/* bytes = values * steps, rounded, and cut at +-127. */
void round_to_bytes(const float *values, size_t count, float steps, int8_t *bytes);
