#include "tasks/stage/task.h"
#include "train/stage/light/fisher.h"
#include "train/stage/neural/recipe.h"
#include "train/stage/published/classifiers.h"

static const Method METHODS[] = {
    {"neural", "a linear probe of a pretrained encoder's tokens", &STAGE_NEURAL_RECIPE, 0},
    {"fisher", "kernel regression on Fisher vectors, colour, layout and estimated depth",
     &STAGE_FISHER_RECIPE, 0},
    {"svm", "a multi-class linear SVM on --features", &STAGE_SVM_RECIPE, STAGE_SVM},
    {"knn", "nearest neighbours on --features", &STAGE_KNN_RECIPE, STAGE_KNN},
    {0},
};

const Trainer STAGE_TRAINER = {
    .task = &STAGE_TASK,
    .methods = METHODS,
    .truth = "`stage`, or the field that --label names",
};
