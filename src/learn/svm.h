/* Linear SVMs: binary, ranking and multi-class, all solved by learn/ssvm.h.
 *
 *     ByteRows packed;
 *     SvmSettings settings = svm_defaults("boundary SVM", job->tuning);
 *     SvmResult result;
 *     if (!byte_rows_pack(team, &rows, NULL, NULL, &bulk, &packed, error) ||
 *         !svm_binary(team, &packed, &settings, arena, &result, error))
 *         return false;
 *     linear_save(&result.model, section_add(model, "boundaries"));
 *
 * Each minimises |w|^2 / 2 + C * (the weighted mean of the loss), with the bias as one more weight.
 * So a good C does not depend much on the number of rows. Weights count to about 1/64 of their
 * mean. Without any rows the model is zero. All calls are collective; `arena` owns the result. */
#pragma once

#include "learn/logistic.h"
#include "learn/ssvm.h"

typedef struct {
    const char *name; /* for progress */
    double c;         /* 0: the one with the least error on tuning.held_out */
    double tolerance; /* the duality gap at which to stop, over the objective */
    Split tuning;
    FoldSet final; /* the folds that the model is fitted to */
} SvmSettings;

/* Chooses C, and fits to TRAINING_FOLDS. */
SvmSettings svm_defaults(const char *name, Split tuning);

typedef struct {
    Linear model;
    Linear tuned; /* fitted to tuning.fit, for honest held-out scores; `model` when C was given */
    Calibration calibration;  /* binary only: from score to log odds, on the held-out rows if any */
    double c, objective, gap; /* the gap is over the objective */
    double held_out_error;    /* the weighted mean cost of `tuned`; NaN when C was not chosen */
    int iterations;
} SvmResult;

/* The hinge loss, max(0, 1 - y score), where y is 1 for a target above 0, else -1. One output. */
bool svm_binary(Team *team, const ByteRows *rows, const SvmSettings *settings, Arena *arena,
                SvmResult *result, Error *error);

/* Crammer and Singer's loss, max_k ([k != truth] + score_k) - score_truth. Targets are class
 * indices. An output for each class. */
bool svm_multiclass(Team *team, const ByteRows *rows, int classes, const SvmSettings *settings,
                    Arena *arena, SvmResult *result, Error *error);

/* The best of a few candidates. Rows come in groups, and candidate k of a group scores
 * sum_i mix[k][i] * (the score of its row i). For the six orderings of a junction's three rows, the
 * rows of `mix` are the permutations of (2, 0, -2); for a plain choice among rows it is the
 * identity.
 *
 * A block's `count` is its rows, its `targets` hold groups x candidates costs, and its `weights`
 * one for each group. Every candidate of cost 0 is to beat each other one by that one's cost. One
 * output. */
typedef struct {
    int group_rows, candidates;
    const int8_t *mix; /* candidates x group_rows, from -4 to 4 */
} Ranking;

bool svm_ranking(Team *team, const ByteRows *rows, Ranking ranking, const SvmSettings *settings,
                 Arena *arena, SvmResult *result, Error *error);

/* The same search for C and final fit, with a loss of the caller's. */
bool svm_train(Team *team, const SsvmProblem *problem, const SvmSettings *settings, Arena *arena,
               SvmResult *result, Error *error);

/* Sets "c", "objective", "gap", "iterations" and any "held_out_error" in a section's JSON. */
void svm_describe(const SvmResult *result, Section section);
