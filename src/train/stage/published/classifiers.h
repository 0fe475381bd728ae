/* Training `svm` and `knn`. */
#pragma once

#include "train/trainer.h"

/* The variants, each with its recipe. */
enum { STAGE_SVM, STAGE_KNN };
extern const Recipe STAGE_SVM_RECIPE, STAGE_KNN_RECIPE;
