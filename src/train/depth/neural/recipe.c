#include "train/depth/neural/recipe.h"

#include "base/file.h"
#include "train/depth/mean.h"
#include "train/depth/validate.h"
#include "train/neural/fit.h"
#include "train/neural/record.h"

bool depth_neural_can_use(const void *settings, const Sample *sample) {
    return ((const NeuralSettings *)settings)->teacher || has_depth_truth(sample);
}

bool depth_neural_finish(Job *job, const void *settings, Section section, Error *error) {
    (void)settings;
    return depth_baseline_train(job, section, error) && depth_validate(job, section, error);
}

typedef struct {
    NeuralSettings neural;
    bool rehearses;
} Settings;

static const Option OPTIONS[] = {
    {"rehearse", NULL, "photographs without truth teach it to keep the answers that it starts with",
     OPTION_FLAG, .offset = offsetof(Settings, rehearses)},
    {0},
};

static bool can_use(const void *settings, const Sample *sample) {
    return ((const Settings *)settings)->rehearses || depth_neural_can_use(settings, sample);
}

static bool check(const Method *method, const void *given, Error *error) {
    (void)method;
    const Settings *settings = given;
    return !settings->rehearses || !settings->neural.init ||
           !path_is_folder(settings->neural.init) ||
           fail_usage(error, "%s: an encoder alone has no answers for --rehearse to keep",
                      settings->neural.init);
}

static bool train(Job *job, const Method *method, const void *given, Section model, Error *error) {
    (void)method;
    const Settings *settings = given;
    Objectives objectives = settings->rehearses ? LEARNS_DEPTH | KEEPS_DEPTH : LEARNS_DEPTH;
    return neural_fit(job, &settings->neural, objectives, model, error) &&
           depth_neural_finish(job, settings, model, error);
}

const Recipe NEURAL_DEPTH_RECIPE = {
    train, can_use, {NEURAL_OPTIONS, OPTIONS}, sizeof(Settings), .check = check};
