/* Training the PatchModel that the published depth methods share. */
#pragma once

#include "learn/regression.h"
#include "tasks/depth/published/patch_model.h"
#include "train/trainer.h"

typedef struct {
    int scales, powers;
    bool no_neighbours, no_column;
} PatchSettings;

#define PATCH_DEFAULTS                                                                             \
    { .scales = PATCH_SCALES, .powers = 2 }
extern const Option PATCH_OPTIONS[];

/* The parts of a record. A method's own come after these. */
enum {
    PATCH_RECORD_LOGS,
    PATCH_RECORD_TRUTH,    /* each patch's log depth; NaN where less than half is known */
    PATCH_RECORD_SURFACES, /* for a model with surfaces: Surfaces.features, */
    PATCH_RECORD_SEGMENTS, /* and Surfaces.patch_segments */
    PATCH_RECORD_PARTS,
};

/* No feature or target of these methods is larger. */
enum { PATCH_REACH = 32 };

/* Sets the first two parts. */
void patch_record(Patches patches, Plane depth, Arena *arena, Record *record);

/* Fits the depths under `loss`, then the spreads to that loss's own measure of the errors, and
 * saves the model. Collective. */
bool patch_model_train(Job *job, const PatchSettings *settings, const Record *records,
                       bool with_surfaces, RegressionLoss loss, Section section, Error *error);

/* The first takes a RegressionLoss as its variant. */
extern const Recipe MRF_RECIPE, MAKE3D_RECIPE;
