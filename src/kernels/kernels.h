/* All code that is written for an instruction set, as a table, and the one place that chooses a
 * table. Tables differ in speed. Their floats differ in the last bits where a sum runs across a
 * vector or the CPU has no fused multiply-add. No kernel allocates or starts threads. */
#pragma once

#include "kernels/operands.h"
#include "kernels/winograd.h"

enum { SEARCH_BINS = 64, CENTRE_BATCH = 8, CENTRE_PANEL = 2 * LANES };

/* Centres as 16-bit integers: [centre / CENTRE_PANEL][dim / 2][centre % CENTRE_PANEL][dim % 2]. */
typedef struct {
    int count;
    size_t even_dims;
    const int16_t *panels;
    const int32_t *half_norms;
} CentrePanels;

/* Searches that compilers do not vectorise. Where one is NULL, its caller's own loop serves. */
typedef struct {
    /* As tree_bin and tree_add_leaves. They return how many rows they did. */
    size_t (*bin)(const float *cuts, const float *values, size_t count, int8_t *bins);
    size_t (*add_leaves)(const float *leaves, int depth, const uint8_t *codes, size_t count,
                         float *scores);
    /* For each of CENTRE_BATCH vectors of `even_dims`. */
    void (*nearest_centres)(CentrePanels centres, const int16_t *batch, int32_t *nearest);
} Searches;

/* Linear interpolation from `from` floats, over LANES, to `to`, which is more:
 * result[i] = weights[i] * line[first[i]] + weights[to + i] * line[first[i] + 1]. */
typedef struct {
    int from, to;
    const int *first;
    const float *weights;
} Stretch;

typedef struct {
    const char *name;
    Precision real; /* the quicker of floats and bfloat16. Bytes and floats always work */

    void (*multiply)(const Multiplication *multiplication);

    /* Rounds floats to the operand's precision. Bytes take each row's range, after the columns are
     * multiplied by `smoothing` unless that is NULL. */
    void (*narrow)(Matrix from, const float *smoothing, Operand to);
    /* The reverse, with the smoothing left in. */
    void (*widen)(Operand from, Matrix to);
    /* Each row of `from` becomes a column, starting at `first`. */
    void (*pack_columns)(Matrix from, Packed to, size_t first);
    /* Each row of `from` becomes a row, starting at `first`, which is even. Not for bytes. */
    void (*pack_rows)(Matrix from, Packed to, size_t first);

    /* Gives each row a mean of 0 and a variance of 1: layer normalisation without its gains. Keeps
     * what it multiplied by in `factors` unless that is NULL. */
    void (*standardise)(Matrix from, float epsilon, Matrix to, float *factors);
    /* The softmax of `scale` times the first `count` scores of each row, and zeros after them.
     * Spoils `scores`. `to` has a real precision and ranges. */
    void (*softmax)(Matrix scores, size_t count, float scale, Operand to);
    void (*gelu)(Matrix from, Matrix to);

    void (*winograd)(const WinogradTransform *transform);
    void (*stretch)(const Stretch *stretch, const float *line, float *result);

    const Searches *searches;
} Kernels;

/* The best table that this CPU can run, or the one that STRATA_ISA names. */
const Kernels *kernels(void);

/* For what goes with products in `precision`, and would lose too much in bytes. */
static inline Precision real_precision(Precision precision) {
    return precision == PRECISION_BYTE ? kernels()->real : precision;
}

/* Fails if STRATA_ISA names no table that this CPU can run; kernels() then ignores it. */
bool kernels_check(Error *error);

/* Table `index` of those that this CPU can run, best first; NULL past the last. */
const Kernels *kernels_available(size_t index);
