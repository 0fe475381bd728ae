/* What the network makes of some of the samples, as far as the ranker's cues depend on it. */
#pragma once

#include "tasks/order/neural/perception.h"
#include "train/job.h"

/* Fills the orderer's projection, in the job's arena. `fingerprint` is that of its network.
 * Collective. */
bool survey_network(Job *job, uint64_t fingerprint, NeuralOrderer *orderer, Error *error);
