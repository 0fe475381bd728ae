/* Training examples as learners see them: a block of rows for each of this rank's samples. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Training samples are dealt into FOLDS folds, a scene at a time. */
enum { FOLDS = 5, FOLD_VALIDATE = FOLDS };

typedef struct {
    uint64_t id; /* a hash of the key: the seed of anything random about the sample */
    int fold;    /* FOLD_VALIDATE for a sample of --validate, which is never fitted */
} Origin;

/* A bit for each fold. */
typedef unsigned FoldSet;
enum { TRAINING_FOLDS = (1U << FOLDS) - 1 };

static inline bool in_folds(FoldSet folds, Origin origin) {
    return folds >> origin.fold & 1;
}

/* `held_out` may hold no rows, when the samples are very few. */
typedef struct {
    FoldSet fit, held_out;
} Split;

typedef struct {
    Origin origin;
    size_t count;
    const float *features; /* count x dims */
    const float *targets;  /* count; a class is its index */
    const float *weights;  /* count, or NULL for ones */
} RowBlock;

typedef struct {
    const RowBlock *blocks;
    size_t block_count;
    int dims;
} Rows;
