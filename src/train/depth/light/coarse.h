/* Training the coarse networks, on views that are cropped, mirrored and recoloured. */
#pragma once

#include "learn/team.h"
#include "tasks/depth/light/coarse.h"
#include "train/depth/light/targets.h"

/* With 0 `steps`, their number follows the data. The arena owns the weights. Collective. */
bool coarse_train(Team *team, const ViewSet *views, int steps, Arena *arena, CoarseNetworks *coarse,
                  Error *error);
