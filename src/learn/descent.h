/* Training a network across ranks, by stochastic descent with momentum in which each layer's step
 * is made orthogonal (Muon: Jordan and others, 2024). That needs no normalising layers and far
 * fewer steps than plain descent.
 *
 * A step draws a batch of small examples from the samples of all ranks. Their owners cut them out,
 * the ranks share the batch evenly, and the gradients are summed in fixed point. So the weights do
 * not depend on ranks or threads, and more workers than a batch has examples add no speed. */
#pragma once

#include "base/random.h"
#include "learn/rows.h"
#include "learn/team.h"
#include "model/network.h"

/* The functions run on many threads at once. */
typedef struct {
    const Origin *origins; /* of this rank's samples */
    size_t count;
    const void *context;
    size_t example_size; /* in bytes; an example holds no pointers */
    /* Fills a zeroed example from one of this rank's samples. */
    void (*draw)(const void *context, size_t sample, Random *random, void *example);
    Tensor (*input)(const void *context, const void *example, Arena *arena);
    /* Returns the loss, a mean over cells, and sets its derivative in `slope`, which is zeroed. */
    double (*loss)(const void *context, const void *example, Tensor output, Tensor slope,
                   Arena *scratch);
} DescentProblem;

typedef struct {
    const char *name; /* for progress */
    FoldSet folds;
    int steps, batch;
    double rate; /* at its peak; about 0.01 */
    uint64_t seed;
} DescentSettings;

/* Continues from the network's weights, or starts at random when they are NULL, and leaves new ones
 * in the arena. Without samples in `folds` it takes no steps. */
bool descent_train(Team *team, const DescentProblem *problem, const DescentSettings *settings,
                   Arena *arena, Network *network, Error *error);
