#include "tasks/order/task.h"
#include "train/order/light/boosted.h"
#include "train/order/neural/recipe.h"
#include "train/order/published/paper.h"

static const Method METHODS[] = {
    {"neural", "boosted, with the depth and the tokens of a pretrained encoder",
     &NEURAL_ORDER_RECIPE, 0},
    {"boosted", "trees on pairs of segments, then a structured SVM on whole images",
     &BOOSTED_RECIPE, 0},
    {"bf", "an SVM on Hoiem's boundary features", &PAPER_RECIPE, PAPER_BF},
    {"ja", "a rule on the angles at junctions", &PAPER_RECIPE, PAPER_JA},
    {"pbf", "an SVM on boundary features and convexity", &PAPER_RECIPE, PAPER_PBF},
    {"pjf", "an SVM on junction angles and SIFT", &PAPER_RECIPE, PAPER_PJF},
    {"com", "a ranking SVM on junction and boundary features", &PAPER_RECIPE, PAPER_COM},
    {"global", "com, made consistent by a Markov random field", &PAPER_RECIPE, PAPER_GLOBAL},
    {0},
};

const Trainer ORDER_TRAINER = {
    .task = &ORDER_TASK,
    .methods = METHODS,
    .reads_depth_late = true,
    .truth = "a mask, with `order` or depth",
};
