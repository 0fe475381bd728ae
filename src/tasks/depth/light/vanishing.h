/* Three perpendicular directions that a photograph's straight edges follow, after Coughlan and
 * Yuille (1999). Each cell of the image with one clear orientation is a line, and the search is for
 * the pitch, roll and yaw whose vanishing points the most lines run to. */
#pragma once

#include "data/sample.h"

/* Down, and the two level directions that vanish to the right and to the left of straight ahead. */
enum { AXIS_DOWN, AXIS_RIGHT, AXIS_LEFT, AXIS_COUNT };

typedef struct {
    float pitch, roll, yaw;    /* radians; a positive pitch looks down; yaw is from 0 to pi / 2 */
    float axes[AXIS_COUNT][3]; /* x runs right, y down and z along the optical axis */
    float support;             /* the share of cells with a line that follows an axis */
} Vanishing;

/* One value a cell, from 0 to 1. */
typedef struct {
    Plane along[AXIS_COUNT];

} LineCells;

/* `cell` divides the image's sides, and `camera` is in its pixels. Without lines the answer is a
 * level camera. The arena owns `cells`. */
Vanishing vanishing_find(Plane grey, int cell, Camera camera, Arena *arena, LineCells *cells);
