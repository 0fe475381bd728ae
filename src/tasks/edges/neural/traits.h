/* What the tokens say of regions and arcs, as sums for a Mosaic. */
#pragma once

#include "model/projection.h"
#include "tasks/edges/merger.h"
#include "tasks/neural/pass.h"

/* A token's kind is its projection on the directions in which the parts of one thing differ least,
 * and two things most. So a face lies near the shirt below it. */
enum { KIND_DIMS = 32, KIND_TAPS = 2 };

static inline int kind_inputs(const NeuralModel *model) {
    return KIND_TAPS * model->encoder.shape.width;
}

/* A row for each patch: what is projected. */
Matrix kind_sources(const NeuralPass *pass);

/* A tile's traits. An arc has one: its length times the unlikeness of its first tiles' kinds. */
enum { TRAIT_KIND, TRAIT_KIND_SQUARED = TRAIT_KIND + KIND_DIMS, TILE_TRAITS };

/* Never quite 0. */
float kind_length(const float *kind);

/* The cosine of two tiles' kinds. */
float kinship(const float *one, const float *other);

void traits_measure(const NeuralPass *pass, const Projection *kinds, Fragments *fragments,
                    Arena *arena);
