/* The neural depth head's objective. With e the error in ln(depth) over the known cells, and |.|
 * rounded off near zero, a view's loss is
 *
 *       mean |e - mean e|
 *     + |mean e| with the true focal length, and with the head's own     unless `relative`
 *     + mean |e(x) - e(x + s)| at four distances s    (Li and Snavely, 2018), for a map
 *     + the cross-entropies of sky, and of the side of a nearby jump
 *     + the error in ln(focal length).
 *
 * Beside a true jump the depth is that of the true side's surface, so neither surface learns to
 * blur. Sigma follows Laplace's likelihood of e, and does not act back on the depth. A sample with
 * only a mean depth has only that error, and a sample without a map a penalty on bumps. */
#pragma once

#include "tasks/depth/neural/maps.h"
#include "train/neural/view.h"

/* Returns the loss, less the terms of sigma and sides, and adds its slopes to the pass. */
double depth_loss(NeuralPass *pass, const TrainingView *view);

/* e as prediction would have it, less its mean if the depths are relative. NaN where unknown. */
Plane depth_errors(const DepthMaps *maps, const TrainingView *view, Arena *arena);
