/* Classification by the k nearest of a bounded set of examples, in Euclidean distance. The arrays
 * belong to the learner's arena, or to the model file. */
#pragma once

#include "data/model_file.h"

enum { MOST_EXAMPLES = 4096, MOST_NEIGHBOURS = 255 };

typedef struct {
    size_t count;
    int dims, classes, k;
    const float *features; /* count x dims */
    const uint8_t *labels;
} Neighbours;

bool neighbours_load(Section section, int dims, int classes, Neighbours *examples, Error *error);
void neighbours_save(const Neighbours *examples, Section section);

/* Writes the classes of up to k examples, nearest first, and returns how many. Those marked in
 * `barred`, which may be NULL, are passed over. */
int neighbours_nearest(const Neighbours *examples, const float *features, const bool *barred,
                       uint8_t *labels);

/* A score for each class: the logarithm of its votes, in which the nearer example wins a tie. */
void vote_scores(const uint8_t *labels, int count, int classes, double *scores);
