/* The method `neural`: the shared network's head finds the contours, and a merger that also
 * compares regions by their tokens finds the segments. */
#pragma once

#include "tasks/edges/neural/cohesion.h"

typedef struct {
    NeuralModel model; /* from the root of the model, and not saved with the rest */
    Projection kinds;  /* see traits.h */
    Merger merger;
    Cohesion cohesion;
} NeuralEdges;

/* As in EdgeMethod. The state is a NeuralEdges. */
bool neural_edges_load(Section section, int variant, Arena *arena, const void **state,
                       Error *error);
void neural_edges_save(const void *state, Section section);
Hierarchy neural_edges_detect(const void *state, const Query *query, Image photo, Arena *arena);

/* All that comes before the merger. */
Fragments neural_fragments(const NeuralEdges *edges, const Query *query, Image photo, Arena *arena);
