/* Samples as ordering's learners see them, and the confidence that held-out ones teach. */
#pragma once

#include "learn/logistic.h"
#include "tasks/edges/detector.h"
#include "tasks/order/method.h"
#include "train/job.h"

typedef struct {
    float first_in_front; /* 1 or 0, but nearer 1/2 where the depths hardly differ */
    float weight;         /* 1 for a pair that scoring counts, less for others, 0 when unknown */
} Label;

typedef struct {
    const View *view;
    const Label *labels; /* of each contact */
} Example;

/* With its own mask; or, given a detector, with automatic segments. The sample has order's truth.
 */
bool example_read(const Sample *sample, const EdgeDetector *detector, Arena *arena,
                  Example *example, Error *error);

/* A relation that was predicted for a scored pair. */
typedef struct {
    float margin, correct;
} Verdict;

/* An array of Verdicts, in the arena. */
Bytes judge_order(const SegmentGraph *graph, const Label *labels, const float *scores,
                  const double *places, Arena *arena);

typedef struct {
    double accuracy; /* NaN without pairs */
    Calibration calibration;
} Judgement;

/* `verdicts` has an array for each of this rank's samples. Collective. */
bool sum_verdicts(Job *job, const Bytes *verdicts, FoldSet folds, Judgement *judgement,
                  Error *error);

/* Sets what orderer_load reads of every method. */
void describe_orderer(Section section, const char *method, bool extended,
                      const Judgement judgements[MASK_KINDS]);
