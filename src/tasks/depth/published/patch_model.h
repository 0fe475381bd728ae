/* What the published methods share: for each row of patches, one linear map from a patch's
 * features to its log depth, and another, without negative weights, to that estimate's spread. */
#pragma once

#include "data/model_file.h"
#include "features/surfaces.h"

enum { PATCH_MOST_DIMS = 19 * FILTER_ENERGIES + SURFACE_FEATURES };

typedef struct {
    PatchLayout layout;
    bool with_surfaces; /* the features of a superpixel follow the patch's */
    /* PATCH_ROWS x (dims + 1), the bias last */
    const float *depth_weights, *spread_weights;
} PatchModel;

int patch_model_dims(const PatchModel *model);

/* Writes dims features and a one. `surface` is read only by a model with surfaces. */
void patch_model_features(const PatchModel *model, Patches patches, int x, int y,
                          const float *surface, float *features);

typedef struct {
    float log_depth, spread; /* both finite; the spread is not negative */
} PatchGuess;

PatchGuess patch_model_guess(const PatchModel *model, Patches patches, int x, int y,
                             const float *surface);

/* Sigma in log10, given the mean absolute error in ln. Errors lie between a Gaussian's, with 68%
 * within 1.25 times that mean, and a Laplacian's, with 1.14. */
static inline float sigma_of_mean_error(float error) {
    return 1.2f * (float)M_LOG10E * error;
}

void patch_model_save(const PatchModel *model, Section section);
/* The weights stay in the model file. */
bool patch_model_load(Section section, bool with_surfaces, PatchModel *model, Error *error);
