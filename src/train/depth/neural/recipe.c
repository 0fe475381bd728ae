#include "train/depth/neural/recipe.h"

#include "train/depth/mean.h"
#include "train/depth/validate.h"
#include "train/neural/fit.h"
#include "train/neural/record.h"

bool depth_neural_can_use(const void *settings, const Sample *sample) {
    (void)settings;
    return has_depth_truth(sample);
}

bool depth_neural_finish(Job *job, const void *settings, Section section, Error *error) {
    (void)settings;
    return depth_baseline_train(job, section, error) && depth_validate(job, section, error);
}

static bool train(Job *job, const Method *method, const void *settings, Section model,
                  Error *error) {
    (void)method;
    return neural_fit(job, settings, LEARNS_DEPTH, model, error) &&
           depth_neural_finish(job, settings, model, error);
}

const Recipe NEURAL_DEPTH_RECIPE = {
    train, depth_neural_can_use, {NEURAL_OPTIONS}, .settings_size = sizeof(NeuralSettings)};
