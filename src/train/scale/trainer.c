#include "tasks/scale/task.h"
#include "train/scale/light/fisher.h"
#include "train/scale/neural/recipe.h"
#include "train/scale/published/mixture.h"

static const Method METHODS[] = {
    {"neural", "the neural depth map's mean, corrected by a linear probe", &SCALE_NEURAL_RECIPE, 0},
    {"fisher", "kernel regression on Fisher vectors, colour and layout", &SCALE_FISHER_RECIPE, 0},
    {"mixture", "Torralba and Oliva's mixture of regressions on Gabor energies", &MIXTURE_RECIPE,
     0},
    {0},
};

const Trainer SCALE_TRAINER = {
    .task = &SCALE_TASK,
    .methods = METHODS,
    .truth = "`mean_depth`, `depth_rank` or a depth map",
};
