/* The improved Fisher vector (Perronnin, Sanchez and Mensink, 2010), with each patch given wholly
 * to its nearest word. For each word it sums how the patches differ from the word, in mean and in
 * variance. The mean is summed three more times under cosines of the patch's position, which
 * records layout without the hard borders of a spatial pyramid. */
#pragma once

#include "model/projection.h"
#include "tasks/scene/light/cell_pyramid.h"

enum {
    FISHER_WORDS = 64,
    FISHER_COMPONENTS = 48,
    FISHER_WAVES = 4, /* the first is constant */
    FISHER_DIMS = (FISHER_WAVES + 1) * FISHER_WORDS * FISHER_COMPONENTS,
    FISHER_ODD_WAVES = 2, /* which change sign between left and right, and only count words */
    FISHER_EVEN_COUNTS = FISHER_WAVES * FISHER_WORDS,
    FISHER_ODD_COUNTS = FISHER_ODD_WAVES * FISHER_WORDS,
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

typedef struct {
    float vector[FISHER_DIMS];
    float even[FISHER_EVEN_COUNTS], odd[FISHER_ODD_COUNTS]; /* each word's weight under each wave */
} FisherCode;

/* Each of the three parts holds signed roots, and has unit length. */
void fisher_encode(const FisherCoder *coder, const CellPyramid *pyramid, FisherCode *code);
