/* A projection onto a few directions, as PCA finds them. The arrays belong to the learner's arena,
 * or to the model file. */
#pragma once

#include "data/model_file.h"

typedef struct {
    int dims, components;
    const float *mean;       /* dims */
    const float *directions; /* components x dims */
} Projection;

/* Checks that it takes `dims` features. */
bool projection_load(Section section, int dims, Projection *projection, Error *error);
void projection_save(const Projection *projection, Section section);

void project(const Projection *projection, const float *features, float *components);
