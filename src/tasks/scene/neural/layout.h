/* The depth map's coarse shape, which is what a stage names. */
#pragma once

#include "tasks/depth/neural/maps.h"

enum { LAYOUT_SIDE = 12, LAYOUT_DIMS = (4 * LAYOUT_SIDE - 1) * LAYOUT_SIDE };

/* On a square grid: relative depth, sky, and the slopes down and across. Each cell and its mirror
 * image give their sum and the size of their difference, so a mirror changes nothing. */
void scene_layout(const DepthMaps *maps, Arena *scratch, float layout[LAYOUT_DIMS]);
