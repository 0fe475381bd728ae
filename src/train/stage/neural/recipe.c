#include "train/stage/neural/recipe.h"

#include "learn/choice.h"
#include "train/scene/neural/probe.h"
#include "train/stage/truth.h"

static const double PENALTY = 1, USUAL_SHARPNESS = 7, PRIOR_PENALTY = 0.1;

typedef struct {
    StageSettings stage;
    const char *init;
} Settings;

static const Settings DEFAULTS = {.stage = STAGE_DEFAULTS};
static const Option OPTIONS[] = {PROBE_INIT_OPTION(offsetof(Settings, init)), {0}};

static const char *label_of(const StageSettings *settings) {
    return settings ? settings->label : DEFAULTS.stage.label;
}

bool stage_neural_can_use(const void *settings, const Sample *sample) {
    return sample_has_class(sample, label_of(settings));
}

typedef struct {
    const Job *job;
    const SceneTruths *truths;
    const double *scores;
} Scored;

static void fill_choices(const void *context, size_t sample, double *features, double *truth) {
    const Scored *scored = context;
    int classes = scored->truths->classes.count, own = scored->truths->items[sample].class_index;
    if (own == NO_CLASS || !in_folds(TRAINING_FOLDS, scored->job->origins[sample]))
        return;
    for (int c = 0; c < classes; c++)
        features[c] = class_cue(scored->scores[sample * classes + c]);
    truth[own] = 1;
}

bool stage_neural_finish(Job *job, const void *settings, Section section, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    ProbeData data;
    if (!probe_data_make(job, section, label_of(settings), true, &bulk, &data, error))
        return false;
    int classes = data.truths.classes.count;
    float *targets = NEW_ZERO(&bulk, float, job->count *classes),
          *weights = NEW_ZERO(&bulk, float, job->count);
    for (size_t i = 0; i < job->count; i++)
        if (data.truths.items[i].class_index != NO_CLASS)
            weights[i] = targets[i * classes + data.truths.items[i].class_index] = 1;
    Probe probe;
    if (!probe_fit(job, &data, &(ProbeProblem){"classes", classes, targets, weights, &PENALTY, 1},
                   &bulk, &probe, error))
        return false;
    double sharpness = USUAL_SHARPNESS;
    Scored scored = {job, &data.truths, probe.out_of_fold};
    if (!choice_train(job->team,
                      &(ChoiceSource){job->count, classes, 1, PRIOR_PENALTY, fill_choices, &scored},
                      &sharpness, error))
        return false;
    Section part = section_add(section, "probe");
    linear_save(&probe.linear, part);
    section_set(part, "{s:f, s:b}", "sharpness", sharpness, "layout", true);
    classes_save(data.truths.classes, section);
    stage_save_label(job, label_of(settings), &data.truths, section);
    stage_score_held_out(job, &data.truths, probe.out_of_fold);
    return true;
}

static bool train(Job *job, const Method *method, const void *settings, Section model,
                  Error *error) {
    (void)method;
    return probe_take_network(job, ((const Settings *)settings)->init, model, error) &&
           stage_neural_finish(job, settings, model, error);
}

const Recipe STAGE_NEURAL_RECIPE = {
    .train = train,
    .can_use = stage_neural_can_use,
    .options = {STAGE_OPTIONS, OPTIONS},
    .settings_size = sizeof(Settings),
    .defaults = &DEFAULTS,
};
