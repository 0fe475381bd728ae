/* The structured stage of a ranker: an SVM over whole images, whose labellings are the orders
 * without cycles and whose cost is the weight of the pairs that an order gets wrong.
 *
 * The most violated order is sought by tasks/order/layers.h, as in prediction. That search is
 * approximate, and so the duality gap is too. */
#pragma once

#include "learn/svm.h"
#include "train/order/examples.h"

/* One sample with one kind of mask. */
typedef struct {
    SegmentGraph graph; /* of contacts alone */
    float unit;
    const Label *labels;
    const float *log_odds;  /* from trees that did not see the sample */
    bool confides_in_trees; /* the confidence follows those, and not the stage's scores */
} ScoredImage;

/* `images` has one for each of this rank's samples. `c` is 0 to choose it. The job's arena owns the
 * result. Collective. */
bool structure_train(Job *job, const ScoredImage *images, double c, SvmResult *result,
                     Error *error);

/* Orders the images of `folds` by the stage, or by their log odds if it is NULL. Collective. */
bool structure_evaluate(Job *job, const ScoredImage *images, const Linear *stage, FoldSet folds,
                        Evaluation *evaluation, Error *error);
