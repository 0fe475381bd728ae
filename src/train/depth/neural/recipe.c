#include "train/depth/neural/recipe.h"

#include "train/depth/mean.h"
#include "train/depth/validate.h"
#include "train/neural/fit.h"
#include "train/neural/record.h"

static bool can_use(const void *settings, const Sample *sample) {
    (void)settings;
    return has_depth_truth(sample);
}

static bool train(Job *job, const Method *method, const void *settings, Section model,
                  Error *error) {
    (void)method;
    return depth_baseline_train(job, model, error) &&
           neural_fit(job, settings, LEARNS_DEPTH, model, error) &&
           depth_validate(job, model, error);
}

static bool check(const Method *method, const void *settings, Error *error) {
    (void)method;
    return ((const NeuralSettings *)settings)->init ||
           fail_usage(error, "neural needs --init, with an encoder's folder or a neural model");
}

const Recipe NEURAL_DEPTH_RECIPE = {
    train, can_use, {NEURAL_OPTIONS}, sizeof(NeuralSettings), .check = check};
