/* Picks the examples of descent's batches, and brings each to the rank that is to work on it. */
#pragma once

#include "learn/descent.h"

typedef struct Batches Batches;

/* NULL when no rank has a sample in the settings' folds. Collective. */
Batches *batches_new(Team *team, const ExampleSource *source, const DescentSettings *settings,
                     Arena *arena);

/* A batch is fetched in rounds of at most this many examples, a few for each thread of the team,
 * which bounds the memory that they take and the time between chances to stop. */
size_t batches_round_size(const Batches *batches);

typedef LIST(const void *) ExampleList;

/* This rank's part of the `count` examples that start at `first`, counting from the start of
 * training. `first` never falls back. Collective. */
ExampleList batches_fetch(Batches *batches, size_t first, size_t count, Arena *arena);
