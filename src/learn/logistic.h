/* Logistic regression and Platt's calibration, by Newton's method. All calls are collective. */
#pragma once

#include "learn/rows.h"
#include "learn/team.h"
#include "model/linear.h"

/* Minimises the weighted mean cross-entropy + l2 * |w|^2 / 2 over standardised features; 1e-4 is a
 * fair l2. Targets are from 0 to 1, and the model's one output is log odds. An iteration costs
 * rows x dims^2, so it suits up to a few hundred features. `arena` owns the model. */
bool logistic_train(Team *team, const char *name, const Rows *rows, FoldSet folds, double l2,
                    Arena *arena, Linear *model, Error *error);

/* log odds = slope * score + offset; see linear_rescaled. */
typedef struct {
    double slope, offset;
} Calibration;

/* `scores` has one feature, the score; targets above 0 are positive. Without rows it gives
 * {1, 0}. It is quick, and not a step. */
bool platt_calibrate(Team *team, const Rows *scores, FoldSet folds, Calibration *calibration,
                     Error *error);
