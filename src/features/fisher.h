/* The improved Fisher vector (Perronnin, Sanchez and Mensink, 2010), with each patch given wholly
 * to its nearest word. For each word it sums how the patches differ from the word, in mean and in
 * variance. The mean is summed three more times under cosines of the patch's position, which
 * records layout without the hard borders of a spatial pyramid. */
#pragma once

#include "features/cell_pyramid.h"
#include "model/projection.h"

enum {
    FISHER_WORDS = 64,
    FISHER_COMPONENTS = 48,
    FISHER_WAVES = 4, /* the first is constant */
    FISHER_DIMS = (FISHER_WAVES + 1) * FISHER_WORDS * FISHER_COMPONENTS,
    FISHER_COUNT_DIMS = FISHER_WAVES * FISHER_WORDS,
};

typedef struct {
    Projection projection;          /* from PATCH_VALUES to FISHER_COMPONENTS */
    const float *centres, *spreads; /* words x components; spreads are positive */
} Vocabulary;

bool vocabulary_load(Section section, Vocabulary *vocabulary, Error *error);
void vocabulary_save(const Vocabulary *vocabulary, Section section);

/* The arena owns the coder, which threads may share. It keeps no hold on the vocabulary. */
typedef struct FisherCoder FisherCoder;
const FisherCoder *fisher_coder_new(const Vocabulary *vocabulary, Arena *arena);

/* Fills the FISHER_DIMS of `vector`, and the FISHER_COUNT_DIMS of `counts`: the weight of each word
 * under each wave. Both hold signed roots, and have unit length. */
void fisher_encode(const FisherCoder *coder, const CellPyramid *pyramid, float *vector,
                   float *counts);
