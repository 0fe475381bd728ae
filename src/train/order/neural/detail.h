/* How finely order cuts its detector's hierarchy. Two things that are merged cannot be ordered, so
 * it gains by a finer cut than covering alone would choose. */
#pragma once

#include "train/edges/embed.h"

/* Takes the detail, as in a Query, with the best sum of the held-out samples' covering and their
 * share of true neighbours that it parts. 0 without held-out masks. Collective. */
bool detail_choose(Job *job, const EdgeTraining *edges, double *detail, Error *error);
