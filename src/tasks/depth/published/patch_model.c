#include "tasks/depth/published/patch_model.h"

#include "base/simd.h"
#include "tasks/depth/method.h"

#include <string.h>

int patch_model_dims(const PatchModel *model) {
    return patch_dims(model->layout) + model->with_surfaces * SURFACE_FEATURES;
}

void patch_model_features(const PatchModel *model, Patches patches, int x, int y,
                          const float *surface, float *features) {
    patch_features(patches, model->layout, x, y, features);
    if (model->with_surfaces)
        memcpy(features + patch_dims(model->layout), surface, SURFACE_FEATURES * sizeof *surface);
    features[patch_model_dims(model)] = 1;
}

PatchGuess patch_model_guess(const PatchModel *model, Patches patches, int x, int y,
                             const float *surface) {
    const float most_spread = 100;
    float features[PATCH_MOST_DIMS + 1];
    size_t size = patch_model_dims(model) + 1;
    patch_model_features(model, patches, x, y, surface, features);
    float log_depth = dot(features, model->depth_weights + y * size, size);
    float spread = dot(features, model->spread_weights + y * size, size);
    return (PatchGuess){CLAMP(log_depth, logf(DEPTH_NEAREST), logf(DEPTH_FARTHEST)),
                        CLAMP(spread, 0, most_spread)};
}

static Array weights_array(const PatchModel *model, const float *weights) {
    return (Array){ARRAY_F32, 2, {PATCH_ROWS, patch_model_dims(model) + 1}, weights};
}

void patch_model_save(const PatchModel *model, Section section) {
    PatchLayout layout = model->layout;
    section_set(section, "{s:{s:i, s:i, s:b, s:b}}", "features", "scales", layout.scales, "powers",
                layout.powers, "neighbours", layout.neighbours, "column", layout.column);
    section_put(section, "depth_weights", weights_array(model, model->depth_weights));
    section_put(section, "spread_weights", weights_array(model, model->spread_weights));
}

bool patch_model_load(Section section, bool with_surfaces, PatchModel *model, Error *error) {
    int scales, powers, neighbours, column;
    if (!json_fields(section.json, error, "{s:{s:i, s:i, s:b, s:b}}", "features", "scales", &scales,
                     "powers", &powers, "neighbours", &neighbours, "column", &column))
        return false;
    if (scales < 1 || scales > PATCH_SCALES || powers < 1 || powers > 2)
        return fail(error, "patch features cannot have %d scales and %d powers", scales, powers);
    *model = (PatchModel){{scales, powers, neighbours, column}, .with_surfaces = with_surfaces};
    Array depth = weights_array(model, NULL), spread = depth;
    if (!section_get(section, "depth_weights", &depth, error) ||
        !section_get(section, "spread_weights", &spread, error))
        return false;
    model->depth_weights = depth.data;
    model->spread_weights = spread.data;
    return true;
}
