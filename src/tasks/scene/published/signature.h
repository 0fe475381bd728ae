/* The papers' descriptions of a whole photograph, and their reduction by PCA. */
#pragma once

#include "features/gabor.h"
#include "model/projection.h"

typedef enum {
    SIGNATURE_GLOBAL,
    SIGNATURE_CORRELATIONS,
    SIGNATURE_LOCAL,
    SIGNATURE_WEIBULL,
    SIGNATURE_PYRAMID,
    SIGNATURE_GIST,
    SIGNATURE_COUNT,
} SignatureKind;

typedef struct {
    SignatureKind kind;
    const GaborBank *bank; /* NULL when the kind has no use for it */
    Projection projection; /* zeroed until it is learned */
} Signature;

/* The arena owns the signature, which threads may share. */
Signature signature_new(SignatureKind kind, Arena *arena);
const char *signature_name(SignatureKind kind);
int signature_dims(SignatureKind kind);

/* In the model's section "features". */
bool signature_load(Section model, Arena *arena, Signature *signature, Error *error);
void signature_save(const Signature *signature, Section model);

/* signature_dims values; and the same, projected. */
float *signature_measure(const Signature *signature, Image photo, Arena *arena);
float *signature_reduced(const Signature *signature, Image photo, Arena *arena);
