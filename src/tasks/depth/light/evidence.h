/* What the joint method has worked out about one view. Each head answers one question.
 *
 * Rooms and open scenes have separate heads for depth. A room's depth is learned outright. An open
 * scene's is a level for the whole photograph, and a shape around that level. */
#pragma once

#include "tasks/depth/light/cues.h"
#include "tasks/scene/method.h"

/* Depths are natural logarithms of metres, and yes or no is log odds. */
typedef enum {
    /* The networks': */
    COARSE_SKY,
    COARSE_GROUND,
    COARSE_BELOW_HORIZON,
    COARSE_IS_ROOM,
    COARSE_LEVEL,
    COARSE_SHAPE,
    COARSE_ROOM,
    COARSE_HEADS,
    /* The trees', for the whole photograph, in the first cell: */
    HEAD_IS_ROOM = COARSE_HEADS,
    HEAD_LEVEL, /* what to add to the scene estimator's */
    /* The trees', at each point: */
    HEAD_SKY,
    HEAD_ROOM, /* what to add to the coarse estimate, here and in the next */
    HEAD_SHAPE,
    HEAD_ERROR, /* the mean size of the error that is left */
    HEAD_COUNT,
} Head;

enum { STAGE_FEATURES = 12 };

/* Every head is the mean of this many learners, each of which leaves out one fold unless the
 * set is too small for that. */
enum { MEMBERS = 2, ALL_MEMBERS = (1 << MEMBERS) - 1 };

typedef struct {
    const Cues *cues;
    float level, sigma, natural, stages[STAGE_FEATURES]; /* from the scene estimator */
    float answers[HEAD_COUNT][MOST_CELLS];
} Evidence;

/* The arena owns it. It holds on to `cues`. */
Evidence *evidence_new(const Cues *cues, SceneEstimate scene, int stage_count, Arena *arena);

/* Adds one of `shares` equal parts to an answer. */
void evidence_add(Evidence *evidence, Head head, Plane answer, int shares);

static inline Plane evidence_plane(const Evidence *evidence, Head head) {
    Size grid = evidence->cues->grid;
    return (Plane){grid.width, grid.height, (float *)evidence->answers[head]};
}

/* The probability of yes in each cell, when `log_odds` is multiplied by `gain`. */
Plane chance_of(Plane log_odds, float gain, Arena *arena);
