/* A sum of regression trees, as gradient boosting leaves it. Prediction leaves nothing in
 * `scratch`, and takes the threads when it is called outside a parallel region with many rows. It
 * is fastest with 512 rows or more to a call, and its time doubles with each level of depth. */
#pragma once

#include "data/model_file.h"
#include "model/tree.h"

enum { FOREST_MOST_DIMS = 2048 };

/* The arrays of all trees lie end to end. An arena owns them. */
typedef struct Forest {
    int dims, trees, depth;
    float base;
    float *cuts; /* dims x TREE_BINS */
    uint16_t *features;
    uint8_t *thresholds;
    float *leaves;
    bool *used; /* by any split, for each feature */
} Forest;

static inline Tree forest_tree(const Forest *forest, int index) {
    size_t at = (size_t)index << forest->depth;
    return (Tree){forest->depth, forest->features + at, forest->thresholds + at,
                  forest->leaves + at};
}

/* Fills `used`, once the trees are there. */
void forest_mark_used(Forest *forest);

/* Checks every shape and index, and that the forest takes `dims` features. The arrays stay in the
 * section. */
bool forest_load(Section section, int dims, Arena *arena, const Forest **forest, Error *error);
void forest_save(const Forest *forest, Section section);

/* Scores are values for regression and log odds for classification. `rows` is count x dims. */
void forest_predict(const Forest *forest, const float *rows, size_t count, float *scores,
                    Arena *scratch);

/* The same with a plane for each feature, as per-pixel features come: columns[feature][row].
 * It does not read the columns that are not `used`. */
void forest_predict_columns(const Forest *forest, const float *const *columns, size_t count,
                            float *scores, Arena *scratch);

/* The same for features that were binned by the forest's cuts. */
void forest_predict_bins(const Forest *forest, BinSpan rows, float *scores);
