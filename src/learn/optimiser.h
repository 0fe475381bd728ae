/* Rules that turn a step's gradient into a change of the weights. They use no library function and
 * no fused arithmetic on what every rank computes, so ranks on different CPUs stay in step. */
#pragma once

#include "base/arena.h"

/* A gradient is an integer in these units, so that sums do not depend on their order. */
#define GRADIENT_ONE 0x1p30F

/* One matrix of weights, as an optimiser sees it. */
typedef struct {
    size_t rows, columns; /* `columns` is a multiple of LANES */
    const int64_t *gradient;
    float *moments; /* the optimiser's own: `moment_count` matrices, which start at zero */
    float *direction;
    int64_t step;
} Update;

typedef struct {
    int moment_count;
    /* Advances the moments, and sets the direction against which the weights move. */
    void (*advance)(Update update);
    /* Optional: costly work on the direction, which one rank does for all. */
    void (*refine)(Update update, Arena *scratch);
} Optimiser;

/* Nesterov's momentum, with the step of each matrix made orthogonal (Jordan and others, 2024). It
 * needs no normalising layers and far fewer steps than plain descent. Rates are about 0.01. */
extern const Optimiser MUON;
/* Kingma and Ba, 2015. Rates are about 0.001. */
extern const Optimiser ADAM;
