/* The method `cascade`. A network finds contours, their watershed gives small regions, and these
 * merge in rounds. In each round boosted trees judge every arc anew, from regions that have grown,
 * after Hoiem, Efros and Hebert (2011) and Ren and Shakhnarovich (2013). */
#pragma once

#include "model/trees.h"
#include "tasks/edges/hierarchy.h"
#include "tasks/edges/light/mosaic.h"

enum { CASCADE_ROUNDS = 3 };

typedef struct {
    Network network;
    const Forest *forests[CASCADE_ROUNDS];
} Cascade;

/* As in EdgeMethod. The state is a Cascade. */
bool cascade_load(Section section, int variant, Arena *arena, const void **state, Error *error);
void cascade_save(const void *state, Section section);
Hierarchy cascade_detect(const void *state, Image photo, Arena *arena);

/* What the first round starts from. The arena owns this, and all below. */
typedef struct {
    Regions regions;
    Outlines outlines;
    Mosaic mosaic;
} Fragments;

/* `photo` has the working size. */
Fragments cascade_fragments(Contours contours, Image photo, Arena *arena);

/* Where merging stands, and what became of the first mosaic's tiles and arcs. */
typedef struct {
    Mosaic mosaic;
    int32_t *tile_places, *arc_places; /* in `mosaic`; -1 for an arc that is gone */
    const float *first_beliefs;        /* of the first arcs, in the first round */
    float *beliefs;                    /* and as each was last judged */
} Merging;

Merging cascade_merge(const Cascade *cascade, Mosaic first, int rounds, Arena *arena);

Hierarchy cascade_hierarchy(const Cascade *cascade, Contours contours, Image photo, Arena *arena);
