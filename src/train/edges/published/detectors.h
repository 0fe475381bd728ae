/* Training the paper's detectors: a codebook by k-means, then an SVM on the watershed's edges. */
#pragma once

#include "tasks/edges/published/detectors.h"
#include "train/trainer.h"

/* Takes a PublishedVariant. */
extern const Recipe PUBLISHED_EDGES_RECIPE;
