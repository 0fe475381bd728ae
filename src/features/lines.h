/* Long straight lines, after Kosecka and Zhang (2002): connected pixels whose gradients agree in
 * direction form a line if their scatter is long and thin. */
#pragma once

#include "image/image.h"

typedef struct {
    float x, y;             /* its middle; pixel centres have whole coordinates */
    float along_x, along_y; /* a unit vector */
    float length;
} Line;

typedef LIST(Line) LineList;

/* `grey` is from 0 to 255. The arena owns the list. */
LineList lines_find(Plane grey, float least_length, Arena *arena);
