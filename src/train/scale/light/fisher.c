#include "train/scale/light/fisher.h"

#include "train/scale/truth.h"
#include "train/scene/light/estimator.h"

static bool train(Job *job, const Method *method, const void *settings, Section model,
                  Error *error) {
    (void)method, (void)settings;
    SceneTraining training;
    if (!scene_train(job, NULL, section_add(model, "scene"), &training, error) ||
        !scale_save_truth(job, &training.truths, model, error))
        return false;
    scale_score_held_out(job, &training.truths, training.out_of_fold);
    return true;
}

const Recipe SCALE_FISHER_RECIPE = {.train = train, .can_use = scale_can_use};
