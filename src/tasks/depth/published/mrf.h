/* The methods `gaussian` and `laplacian` (Saxena, Chung and Ng, 2005): the most probable log depths
 * of the patches under the fields of solve/multiscale.h. A term's weight is one over its spread,
 * which is the expected square of its error in the Gaussian field and the expected magnitude in the
 * Laplacian one. A link's spread is linear in the contrast between its two patches. */
#pragma once

#include "features/patches.h"
#include "tasks/depth/method.h"

enum { LINK_WEIGHTS = FILTER_HISTOGRAMS + 1 };

/* `weights` is scales x PATCH_ROWS x LINK_WEIGHTS, the bias last. `scales` may be 0. */
void mrf_save_links(const float *weights, int scales, Section model);

extern const DepthMethod GAUSSIAN_METHOD, LAPLACIAN_METHOD;
