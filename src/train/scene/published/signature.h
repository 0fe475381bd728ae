/* The pass and the PCA that the papers' methods of `scale` and `stage` share. */
#pragma once

#include "tasks/scene/published/signature.h"
#include "train/scene/truth.h"

typedef struct {
    SignatureKind kind;
    const char *label; /* or NULL; it must have two classes or more */
    int components;    /* as the user set them, or 0 */
    /* Otherwise as many as this, but no more than leaves each of them some samples. */
    int usual_components, samples_per_component;
} SignatureSettings;

/* Refuses more components than the signature has. */
bool signature_check(SignatureKind kind, int components, Error *error);

/* Saves the signature in `model`. `rows` has a block of one row for each of this rank's samples,
 * without targets, in `bulk`. Collective. */
bool signature_train(Job *job, const SignatureSettings *settings, Arena *bulk, Section model,
                     SceneTruths *truths, Rows *rows, Error *error);
