/* Generated rooms and landscapes with the starting model's answers, to stand among the examples of
 * a small set (learning without forgetting: Li and Hoiem, 2016). Without them, a network that is
 * adapted to one kind of scene comes to give every other that kind's range of depths. */
#pragma once

#include "train/neural/record.h"
#include "train/trainer.h"

/* One example in REPLAY_INTERVAL is one of the scenes. */
enum { REPLAY_SCENES = 24, REPLAY_INTERVAL = 4 };

/* Fills REPLAY_SCENES records, which the job's arena owns. Collective, and each rank makes them
 * all. */
bool replay_make(Job *job, const NeuralModel *model, const NeuralRecord **records, Error *error);
