#include "train/stage/truth.h"

#include "model/softmax.h"

const Option STAGE_OPTIONS[] = {
    {"label", "FIELD", "the field of KEY.json to learn (default stage)", OPTION_TEXT,
     .offset = offsetof(StageSettings, label)},
    {0},
};

bool stage_can_use(const void *settings, const Sample *sample) {
    return sample_has_class(sample, ((const StageSettings *)settings)->label);
}

void stage_save_label(Job *job, const char *label, const SceneTruths *truths, Section model) {
    int64_t counts[MOST_CLASSES] = {0};
    for (size_t i = 0; i < job->count; i++)
        if (in_folds(TRAINING_FOLDS, job->origins[i]) && truths->items[i].class_index != NO_CLASS)
            counts[truths->items[i].class_index]++;
    job->team->sum(job->team, counts, MOST_CLASSES);
    int commonest = 0;
    for (int c = 1; c < truths->classes.count; c++)
        commonest = counts[c] > counts[commonest] ? c : commonest;
    section_set(model, "{s:s, s:s}", "label", label, "commonest", truths->classes.names[commonest]);
}

void stage_score_held_out(Job *job, const SceneTruths *truths, const double *scores) {
    int classes = truths->classes.count;
    double *hits = NEW(job->arena, double, job->count);
    for (size_t i = 0; i < job->count; i++) {
        int own = truths->items[i].class_index;
        hits[i] = truths->items[i].has_class
                      ? (double)(highest_score(scores + i * classes, classes) == own)
                      : NAN;
    }
    job_set_score(job, "accuracy", job_mean(job, hits, job->tuning.held_out), false);
}
