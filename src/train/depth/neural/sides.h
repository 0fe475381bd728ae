/* Which side of a nearby jump each cell of a true depth map lies on. */
#pragma once

#include "image/image.h"

typedef struct {
    Plane side;   /* from -1, the nearer, to 1; between them in a cell that the jump crosses */
    Plane weight; /* 1 beside a jump, 0 far from any or where the depth is unknown */
} JumpSides;

/* `log_depth` is NaN where unknown. */
JumpSides jump_sides(Plane log_depth, Arena *arena);
