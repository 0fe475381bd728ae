#include "train/stage/light/fisher.h"

#include "train/scene/light/estimator.h"
#include "train/stage/truth.h"

static void report_depth(Job *job, const SceneTraining *training, Section model) {
    if (!training->truths.levels) {
        job_say(job, "no sample has a mean depth, so the classifier does without one");
        return;
    }
    job_say(
        job,
        "across folds %.1f%% are right: %.1f%% without the estimated depth, %.1f%% from it alone",
        100 * training->accuracy, 100 * training->accuracy_without_depth,
        100 * training->accuracy_of_depth_alone);
    section_set(section_add(model, "training"), "{s:{s:f, s:f, s:f}}", "accuracy_across_folds",
                "with_depth", training->accuracy, "without_depth", training->accuracy_without_depth,
                "depth_alone", training->accuracy_of_depth_alone);
}

static bool train(Job *job, const Method *method, const void *opaque, Section model, Error *error) {
    (void)method;
    const StageSettings *settings = opaque;
    SceneTraining training;
    if (!scene_train_classifier(job, settings->label, section_add(model, "scene"), &training,
                                error))
        return false;
    stage_save_label(job, settings->label, &training.truths, model);
    report_depth(job, &training, model);
    size_t classes = training.truths.classes.count;
    double *scores = NEW(job->arena, double, job->count *classes);
    for (size_t i = 0; i < job->count * classes; i++)
        scores[i] = training.out_of_fold[i / classes].classes[i % classes];
    stage_score_held_out(job, &training.truths, scores);
    return true;
}

const Recipe STAGE_FISHER_RECIPE = {
    .train = train,
    .can_use = stage_can_use,
    .options = {STAGE_OPTIONS},
    .settings_size = sizeof(StageSettings),
    .defaults = &(const StageSettings)STAGE_DEFAULTS,
};
