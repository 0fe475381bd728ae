/* Training the networks that sketch a scene, on views that are cropped, mirrored and recoloured. */
#pragma once

#include "learn/team.h"
#include "tasks/depth/light/coarse.h"
#include "train/depth/light/targets.h"

/* With 0 `steps`, their number follows the data. The arena owns the weights. Collective. */
bool sketches_train(Team *team, const Examples *examples, int steps, Arena *arena,
                    Sketchers *sketchers, Error *error);
