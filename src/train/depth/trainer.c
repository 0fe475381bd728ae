#include "tasks/depth/method.h"
#include "train/depth/light/joint.h"
#include "train/depth/mean.h"
#include "train/depth/neural/recipe.h"
#include "train/depth/published/patches.h"

static const Method METHODS[] = {
    {"neural", "a pretrained encoder, fine-tuned", &NEURAL_DEPTH_RECIPE, 0},
    {"joint", "scale, stage, boundaries, order and local cues together", &JOINT_RECIPE, 0},
    {"mean", "the mean depth at each place in the frame: a baseline", &MEAN_RECIPE, 0},
    {"gaussian", "least squares on patch features, in a Gaussian field", &MRF_RECIPE,
     REGRESS_SQUARED},
    {"laplacian", "the same with absolute errors, in a Laplacian field", &MRF_RECIPE,
     REGRESS_ABSOLUTE},
    {"pointwise", "Make3D's priors on a depth for each patch", &MAKE3D_RECIPE, 0},
    {"planes", "Make3D: a plane for each superpixel", &MAKE3D_RECIPE, 0},
    {0},
};

const Trainer DEPTH_TRAINER = {
    .task = &DEPTH_TASK,
    .methods = METHODS,
    .truth = "a depth map",
};
