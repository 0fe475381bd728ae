#include "train/scale/truth.h"

#include "base/numeric.h"
#include "tasks/scale/task.h"
#include "train/camera.h"

enum { LEVEL_STEPS = 1000 };

bool scale_can_use(const void *settings, const Sample *sample) {
    (void)settings;
    return !isnan(sample->notes.depth_rank) ||
           (!sample->notes.relative && SCALE_TASK.has_truth(NULL, sample, NULL));
}

bool scale_save_truth(Job *job, const SceneTruths *truths, Section model, Error *error) {
    if (!truths->levels)
        return fail(error, "no sample has a mean depth: `depth_rank` needs two samples of its kind "
                           "that also have a `mean_depth`");
    double *levels = NEW(job->arena, double, job->count),
           *views = NEW(job->arena, double, job->count);
    int64_t tops[2] = {INT64_MIN, INT64_MIN}; /* of the levels, and of their negatives */
    for (size_t i = 0; i < job->count; i++) {
        levels[i] = truths->items[i].level;
        views[i] = truths->items[i].field_of_view;
        if (in_folds(TRAINING_FOLDS, job->origins[i]) && !isnan(levels[i])) {
            tops[0] = MAX(tops[0], (int64_t)ceil(levels[i] * LEVEL_STEPS));
            tops[1] = MAX(tops[1], (int64_t)ceil(-levels[i] * LEVEL_STEPS));
        }
    }
    job->team->max(job->team, tops, 2);
    section_set(model, "{s:{s:f, s:f, s:f}}", "log10_depth", "mean",
                job_mean(job, levels, TRAINING_FOLDS), "least", (double)-tops[1] / LEVEL_STEPS,
                "most", (double)tops[0] / LEVEL_STEPS);
    camera_learn_default(job, views, model);
    return true;
}

void scale_score_held_out(Job *job, const SceneTruths *truths, const SceneEstimate *estimates) {
    double *misses = NEW(job->arena, double, job->count);
    for (size_t i = 0; i < job->count; i++)
        misses[i] = fabs(estimates[i].level - truths->items[i].level);
    job_set_score(job, "log10", job_mean(job, misses, job->tuning.held_out), true);
}
