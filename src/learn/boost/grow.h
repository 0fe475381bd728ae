/* Growing one tree, a level at a time, with one sum over the ranks for each level.
 *
 * A split's gain is Gl^2 / (Hl + l2) + Gr^2 / (Hr + l2) - G^2 / (H + l2), where G and H sum the
 * gradients and curvatures, and a leaf is -G / (H + l2) times the learning rate. Only the lighter
 * of two children is counted; the other's histograms are their parent's less its sibling's. */
#pragma once

#include "learn/boost/gradients.h"

typedef struct Grower Grower;
Grower *grower_new(const BinnedRows *binned, const BoostSettings *settings, Arena *arena);

/* Fits `tree` to the tiles' drawn rows, whose codes start at 0. Returns the level at which it left
 * the codes. Collective. */
int grow_tree(Grower *grower, Team *team, const Tile *tiles, size_t tile_count, Draw draw,
              Tree tree);
