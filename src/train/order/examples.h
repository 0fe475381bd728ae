/* Samples as ordering's learners see them, and the confidence that held-out ones teach. */
#pragma once

#include "learn/logistic.h"
#include "tasks/edges/detector.h"
#include "tasks/order/method.h"
#include "train/job.h"
#include "train/order/labels.h"

typedef struct {
    View *view;
    const Label *labels; /* of each contact */
    Query query;
} Example;

/* With its own mask. The sample has labels. */
bool example_read(const Sample *sample, Truth truth, Arena *arena, Example *example, Error *error);

/* The same photograph with automatic segments. */
bool example_segmented(const Sample *sample, const Example *given, const EdgeDetector *detector,
                       double detail, Truth truth, Arena *arena, Example *example, Error *error);

/* A relation that was predicted for a scored pair. */
typedef struct {
    float margin, correct;
} Outcome;

/* An array of Outcomes, in the arena. */
Bytes order_outcomes(const SegmentGraph *graph, const Label *labels, const float *scores,
                     const double *places, Arena *arena);

typedef struct {
    double accuracy; /* NaN without pairs */
    Calibration calibration;
} Evaluation;

/* `outcomes` has an array for each of this rank's samples. Collective. */
bool evaluate_outcomes(Job *job, const Bytes *outcomes, FoldSet folds, Evaluation *evaluation,
                       Error *error);

/* Sets what orderer_load reads of every method. */
void describe_orderer(Section section, const char *method, bool extended,
                      const Evaluation evaluations[MASK_KINDS]);
