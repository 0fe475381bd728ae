/* How readily parts of a kind make one thing. The masks outline people and animals whole, but show
 * few that are large, and the network has seen those. So the trees never meet a strong contour
 * between a shirt and trousers, and trust any. A logistic regression on the contour and the kinds
 * is additive, and carries what it learns at faint contours over to strong ones. */
#pragma once

#include "tasks/edges/neural/traits.h"

enum { PROTOTYPES = 32 };

typedef struct {
    const float *prototypes; /* PROTOTYPES x KIND_DIMS, of unit length */
    const float *weights;    /* on the log odds of a boundary, for each */
} Cohesion;

bool cohesion_load(Section section, Cohesion *cohesion, Error *error);
void cohesion_save(const Cohesion *cohesion, Section section);

/* How far both kinds resemble each prototype; 0 if either does not. */
void shared_resemblances(const float *prototypes, const float *one, const float *other,
                         float *resemblances);

/* Lowers the beliefs of the `arc_count` first arcs that still part tiles of a cohesive kind. */
void cohesion_apply(const Cohesion *cohesion, Merging *merging, int arc_count, Arena *arena);
