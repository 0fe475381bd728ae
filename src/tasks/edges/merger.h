/* From contours to segments. Their watershed gives small regions, and these merge in rounds. In
 * each round boosted trees judge every arc anew, from regions that have grown, after Hoiem, Efros
 * and Hebert (2011) and Ren and Shakhnarovich (2013). */
#pragma once

#include "model/trees.h"
#include "tasks/edges/hierarchy.h"
#include "tasks/edges/mosaic.h"

enum { MERGER_ROUNDS = 3 };

/* What a method's trees judge an arc by. `describe` gives a row of `dims` for each. */
typedef struct {
    int dims;
    float *(*describe)(Mosaic mosaic, int dims, Arena *arena);
} CueSet;

typedef struct {
    const CueSet *cues;
    const Forest *forests[MERGER_ROUNDS];
} Merger;

bool merger_load(Section section, const CueSet *cues, Arena *arena, Merger *merger, Error *error);
void merger_save(const Merger *merger, Section section);

/* What the first round starts from. The arena owns this, and all below. */
typedef struct {
    Regions regions;
    Outlines outlines;
    Mosaic mosaic;
} Fragments;

/* `photo` has the working size. */
Fragments fragments_find(Contours contours, Image photo, Arena *arena);

/* Where merging stands, and what became of the first mosaic's tiles and arcs. */
typedef struct {
    Mosaic mosaic;
    int32_t *tile_places, *arc_places; /* in `mosaic`; -1 for an arc that is gone */
    const float *first_beliefs;        /* of the first arcs, in the first round */
    float *beliefs;                    /* and as each was last judged */
} Merging;

Merging merger_run(const Merger *merger, Mosaic first, int rounds, Arena *arena);

/* After all the rounds. */
Hierarchy merging_hierarchy(Fragments fragments, Merging merging, Arena *arena);

/* Both at once. */
Hierarchy merger_hierarchy(const Merger *merger, Fragments fragments, Arena *arena);
