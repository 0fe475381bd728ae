/* The method `cascade`: a small network of its own finds the contours, and a merger the segments.
 */
#pragma once

#include "tasks/edges/light/contours.h"
#include "tasks/edges/merger.h"

typedef struct {
    Network network;
    Merger merger;
} Cascade;

extern const CueSet CASCADE_CUES;

/* As in EdgeMethod. The state is a Cascade. */
bool cascade_load(Section section, int variant, Arena *arena, const void **state, Error *error);
void cascade_save(const void *state, Section section);
Hierarchy cascade_detect(const void *state, const Query *query, Image photo, Arena *arena);
