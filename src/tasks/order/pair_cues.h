/* All the cues of two segments that touch: those of each, of their outline, and of how they lie. */
#pragma once

#include "tasks/order/outline_cues.h"

enum {
    RELATIVE_CUES = 11,
    HABIT_CUES = 7,
    SIDE_CUES =
        PLAIN_CUES + HANDED_CUES + RELATIVE_CUES + HABIT_CUES + sizeof(OutlineSide) / sizeof(float),
    SHARED_CUES = 7 + sizeof(OutlineShared) / sizeof(float),
    PAIR_DIMS = 3 * SIDE_CUES + SHARED_CUES,
};

typedef struct {
    float sides[2][SIDE_CUES]; /* of the contact's first and second */
    float shared[SHARED_CUES];
} PairCues;

/* One for each contact, in the arena. */
const PairCues *pair_cues(const View *view, Arena *arena);

static inline int pair_dims(CueTable perceived) {
    return PAIR_DIMS + 3 * perceived.side_cues + perceived.shared_cues;
}

/* Two rows of pair_dims for each of `count` contacts from `start`, which ask whether its first, and
 * its second, is in front: that segment's cues less the other's; its own; the other's; and those
 * they share. The same of the view's perceived cues follows. */
float *pair_rows(const View *view, const PairCues *cues, int start, int count, Arena *arena);
