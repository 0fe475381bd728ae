#include "tasks/edges/task.h"
#include "train/edges/light/cascade.h"
#include "train/edges/neural/recipe.h"
#include "train/edges/published/detectors.h"

static const Method METHODS[] = {
    {"neural", "contours and cues from a pretrained encoder, fine-tuned, then merging",
     &NEURAL_EDGES_RECIPE, 0},
    {"cascade", "a contour network, a watershed, and rounds of merging by boosted trees",
     &CASCADE_RECIPE, 0},
    {"bfeat", "an SVM on the boundary features of a watershed's edges", &PUBLISHED_EDGES_RECIPE,
     EDGES_BFEAT},
    {"pfeat", "bfeat, with histograms of dense SIFT words", &PUBLISHED_EDGES_RECIPE, EDGES_PFEAT},
    {"graph", "pfeat, with an MRF for continuity", &PUBLISHED_EDGES_RECIPE, EDGES_GRAPH},
    {"loop", "pfeat, with closed loops and long edges", &PUBLISHED_EDGES_RECIPE, EDGES_LOOP},
    {0},
};

const Trainer EDGES_TRAINER = {
    .task = &EDGES_TASK,
    .methods = METHODS,
    .truth = "a mask",
};
