/* Minibatch gradient descent across ranks, on any network that can differentiate its loss:
 *
 *     minimise  mean over examples of loss(weights, example),  with decoupled weight decay.
 *
 * A step picks a batch from the samples of all ranks. Their owners send each example to the rank
 * that is next in turn, so all threads get an even load whatever the shares. Gradients are summed
 * in fixed point, so the weights do not depend on ranks or threads. More threads than a batch has
 * examples add no speed. */
#pragma once

#include "base/random.h"
#include "learn/optimiser.h"
#include "learn/rows.h"
#include "learn/team.h"

/* Where examples come from. The functions run on many threads at once. */
typedef struct {
    const Origin *origins; /* of this rank's samples */
    size_t count;
    const void *context;
    /* In bytes; an example holds no pointers. `sizes`, unless NULL, gives one for each sample. */
    size_t size;
    const size_t *sizes;
    /* Fills a zeroed example from one of this rank's samples. */
    void (*draw)(const void *context, size_t sample, Random *random, void *example);
} ExampleSource;

/* A matrix of weights, which follows the one before it. */
typedef struct {
    size_t rows, columns;
    const Optimiser *optimiser;
    float rate; /* times that of the settings */
} WeightGroup;

/* All that descent knows of a network. */
typedef struct {
    float *weights;
    const WeightGroup *groups;
    size_t group_count;
    void *context;
    /* Makes whatever depends on the weights, before they are used in `step`. */
    void (*prepare)(void *context, int64_t step, Arena *arena);
    /* Returns an example's loss, and sets its whole gradient. Runs on many threads at once. */
    double (*differentiate)(void *context, const void *example, float *gradient, Arena *scratch);
    /* Optional, and collective: a score on held-out samples, after `prepare`. */
    bool (*review)(void *context, int64_t step, double *score, Error *error);
} Differentiable;

enum { DESCENT_MOST_BATCH = 1 << 12 }; /* so that a sum of gradients cannot overflow */

typedef struct {
    const char *name; /* for progress */
    FoldSet folds;
    int steps, batch;
    double rate; /* at its peak: it rises for some steps, and falls to zero at the end */
    float weight_decay;
    int review_interval; /* in steps */
    uint64_t seed;
} DescentSettings;

/* Continues from the network's weights. Without samples in `folds` it takes no steps. Fails if the
 * loss diverges, or if the ranks drift apart, which no instruction set should make them. */
bool descent_train(Team *team, const ExampleSource *source, const Differentiable *network,
                   const DescentSettings *settings, Arena *arena, Error *error);
