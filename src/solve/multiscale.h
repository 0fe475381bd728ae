/* The most probable depths under the Markov random fields of Saxena, Chung and Ng (2005): the x
 * on a grid that minimises, for p = 2 (Gaussian) or p = 1 (Laplacian),
 *
 *     sum_i trust[i] |x[i] - target[i]|^p + sum_s sum_(i,j) link[s][i,j] |m_s[i] - m_s[j]|^p,
 *
 * where m_s[i] is the mean of x over the square of side 3^s around i, and j is the square beside or
 * below it. Both squares lie within the grid. The matrix has hundreds of entries a row, so it is
 * never formed: a product with it is a few running means. The arena owns the results. */
#pragma once

#include "image/image.h"

enum { MULTISCALE_MOST_SCALES = 3 };
typedef enum { LINK_ACROSS, LINK_DOWN, LINK_DIRECTIONS } LinkDirection;

typedef struct {
    int width, height, scales;
    const float *target, *trust; /* trust is positive */
    /* scales x LINK_DIRECTIONS x height x width, not negative; read where multiscale_has_link */
    const float *links;
} Multiscale;

static inline int multiscale_side(int scale) {
    return scale == 0 ? 1 : scale == 1 ? 3 : 9;
}

static inline bool multiscale_has_link(int width, int height, int scale, LinkDirection direction,
                                       int x, int y) {
    int side = multiscale_side(scale), reach = side / 2;
    return x >= reach && y >= reach && x + reach + (direction == LINK_ACROSS ? side : 0) < width &&
           y + reach + (direction == LINK_DOWN ? side : 0) < height;
}

/* How far j lies after i. */
static inline int multiscale_offset(int width, int scale, LinkDirection direction) {
    return multiscale_side(scale) * (direction == LINK_DOWN ? width : 1);
}

/* By conjugate gradients, to the precision of floats. */
Plane multiscale_gaussian(const Multiscale *field, Arena *arena);

/* By Chambolle and Pock's primal-dual method with diagonal steps (2011), until the duality gap is
 * `tolerance` of the objective. The gap is taken over a box around the iterate, of a 25th of the
 * targets' range, since the flows become feasible long after the iterate has settled. */
Plane multiscale_laplacian(const Multiscale *field, float tolerance, Arena *arena);
