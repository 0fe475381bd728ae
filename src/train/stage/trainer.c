#include "train/stage/trainer.h"

#include "learn/choice.h"
#include "learn/knn.h"
#include "learn/svm.h"
#include "tasks/stage/task.h"
#include "train/scene/light/estimator.h"
#include "train/scene/published/signature.h"

#include <string.h>

enum { METHOD_FISHER, METHOD_SVM, METHOD_KNN };
enum { NOT_SET = -1, USUAL_COMPONENTS = 64, SAMPLES_PER_COMPONENT = 3, MOST_COMPONENTS = 512 };
/* The prior is weak because the margins of an SVM shrink with its C. */
static const double USUAL_SHARPNESS = 1.5, SHARPNESS_PENALTY = 0.01;

typedef struct {
    const char *label;
    int features, components, neighbours;
    double c;
} StageSettings;

/* What every method keeps of the truth. */
static void save_label(Job *job, const char *label, const SceneTruths *truths, Section model) {
    int64_t counts[MOST_CLASSES] = {0};
    for (size_t i = 0; i < job->count; i++)
        if (in_folds(TRAINING_FOLDS, job->origins[i]))
            counts[truths->items[i].class_index]++;
    job->team->sum(job->team, counts, MOST_CLASSES);
    int commonest = 0;
    for (int c = 1; c < truths->classes.count; c++)
        commonest = counts[c] > counts[commonest] ? c : commonest;
    section_set(model, "{s:s, s:s}", "label", label, "commonest", truths->classes.names[commonest]);
}

/* `scores` is this rank's samples x classes. A class that training never saw is a miss. */
static void score_held_out(Job *job, const SceneTruths *truths, const double *scores) {
    int classes = truths->classes.count;
    double *hits = NEW(job->arena, double, job->count);
    for (size_t i = 0; i < job->count; i++)
        hits[i] = highest_score(scores + i * classes, classes) == truths->items[i].class_index;
    double accuracy = job_mean(job, hits, job->tuning.held_out);
    if (!isnan(accuracy))
        job_set_score(job, "accuracy", accuracy, false);
}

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

static bool train_fisher(Job *job, const Method *method, const void *opaque, Section model,
                         Error *error) {
    (void)method;
    const StageSettings *settings = opaque;
    SceneTraining training;
    if (!scene_train_classifier(job, settings->label, section_add(model, "scene"), &training,
                                error))
        return false;
    save_label(job, settings->label, &training.truths, model);
    report_depth(job, &training, model);
    size_t classes = training.classes.count;
    double *scores = NEW(job->arena, double, job->count *classes);
    for (size_t i = 0; i < job->count * classes; i++)
        scores[i] = training.out_of_fold[i / classes].classes[i % classes];
    score_held_out(job, &training.truths, scores);
    return true;
}

typedef struct {
    Job *job;
    const StageSettings *settings;
    Rows rows;
    int classes;
    double *scores; /* samples x classes */
    FoldSet unseen; /* the folds whose scores come from a fit without them */
} Classifier;

static bool fit_svm(Classifier *classifier, Arena *bulk, Section section, Error *error) {
    Job *job = classifier->job;
    ByteRows packed;
    SvmSettings settings = svm_defaults("stage SVM", job->tuning);
    settings.c = classifier->settings->c;
    SvmResult result;
    if (!byte_rows_pack(job->team, &classifier->rows, NULL, NULL, bulk, &packed, error) ||
        !svm_multiclass(job->team, &packed, classifier->classes, &settings, job->arena, &result,
                        error))
        return false;
    linear_save(&result.model, section);
    svm_describe(&result, section);
    settings.final = job->tuning.fit;
    if (settings.c > 0 && settings.final != TRAINING_FOLDS &&
        !svm_multiclass(job->team, &packed, classifier->classes, &settings, job->arena, &result,
                        error))
        return false;
    for (size_t i = 0; i < job->count; i++) {
        parallel_pace();
        float margins[MOST_CLASSES];
        linear_predict(&result.tuned, classifier->rows.blocks[i].features, 1, margins);
        for (int c = 0; c < classifier->classes; c++)
            classifier->scores[i * classifier->classes + c] = margins[c];
    }
    classifier->unseen = job->tuning.held_out;
    return true;
}

static bool fit_knn(Classifier *classifier, Section section, Error *error) {
    Job *job = classifier->job;
    int k = classifier->settings->neighbours;
    if ((size_t)k > job->total)
        return fail(error, "--neighbours %d needs as many samples, and there are %zu", k,
                    job->total);
    Neighbours examples;
    if (!knn_train(job->team, &classifier->rows, classifier->classes, k, job->arena, &examples,
                   classifier->scores, error))
        return false;
    neighbours_save(&examples, section);
    classifier->unseen = TRAINING_FOLDS;
    return true;
}

static void fill_scores(const void *context, size_t sample, double *features, double *truth) {
    const Classifier *classifier = context;
    const RowBlock *block = &classifier->rows.blocks[sample];
    size_t classes = classifier->classes;
    memcpy(features, classifier->scores + sample * classes, classes * sizeof *features);
    if (block->count && in_folds(classifier->unseen, block->origin))
        truth[(int)block->targets[0]] = 1;
}

static SignatureKind chosen_features(const StageSettings *settings) {
    return settings->features == NOT_SET ? SIGNATURE_GIST
                                         : (SignatureKind)(SIGNATURE_WEIBULL + settings->features);
}

static bool learn_classifier(Job *job, const Method *method, const StageSettings *settings,
                             Arena *bulk, Section model, Error *error) {
    SignatureSettings signature = {chosen_features(settings), settings->label, settings->components,
                                   USUAL_COMPONENTS, SAMPLES_PER_COMPONENT};
    SceneTruths truths;
    Classifier classifier = {.job = job, .settings = settings};
    if (!signature_train(job, &signature, bulk, model, &truths, &classifier.rows, error))
        return false;
    save_label(job, settings->label, &truths, model);
    classes_save(truths.classes, model);
    RowBlock *blocks = NEW_COPY(bulk, RowBlock, classifier.rows.blocks, job->count);
    float *targets = NEW(bulk, float, job->count);
    for (size_t i = 0; i < job->count; i++) {
        targets[i] = (float)truths.items[i].class_index;
        blocks[i].targets = &targets[i];
        blocks[i].count = truths.items[i].class_index != NO_CLASS;
    }
    classifier.rows.blocks = blocks;
    classifier.classes = truths.classes.count;
    classifier.scores = NEW(bulk, double, job->count *classifier.classes);
    Section section = section_add(model, "classifier");
    ChoiceSource source = {job->count,        classifier.classes, 1,
                           SHARPNESS_PENALTY, fill_scores,        &classifier};
    double sharpness = USUAL_SHARPNESS;
    bool ok = method->variant == METHOD_SVM ? fit_svm(&classifier, bulk, section, error)
                                            : fit_knn(&classifier, section, error);
    if (!ok || !choice_train(job->team, &source, &sharpness, error))
        return false;
    section_set(section, "{s:f}", "sharpness", sharpness);
    score_held_out(job, &truths, classifier.scores);
    return true;
}

static bool train_classifier(Job *job, const Method *method, const void *settings, Section model,
                             Error *error) {
    Arena bulk = team_bulk_arena(job->team);
    bool ok = learn_classifier(job, method, settings, &bulk, model, error);
    arena_free(&bulk);
    return ok;
}

static const Method METHODS[] = {
    {"fisher", "kernel regression on Fisher vectors, colour, layout and estimated depth",
     train_fisher, METHOD_FISHER},
    {"svm", "a multi-class linear SVM on --features", train_classifier, METHOD_SVM},
    {"knn", "nearest neighbours on --features", train_classifier, METHOD_KNN},
    {0},
};

#define FIELD(name) .offset = offsetof(StageSettings, name)

static const Option OPTIONS[] = {
    {"label", "FIELD", "the field of KEY.json to learn (default stage)", OPTION_TEXT, FIELD(label)},
    {"features", "weibull|pyramid|gist", "svm, knn: what they see (default gist)", OPTION_CHOICE,
     FIELD(features)},
    {"components", "N", "svm, knn: dimensions after PCA (default 64, or fewer for few samples)",
     OPTION_INT, FIELD(components), .least = 1, .most = MOST_COMPONENTS},
    {"C", "C", "svm: the weight of the loss (default: the best on held-out samples)", OPTION_REAL,
     FIELD(c), .least = 1e-6, .most = 1e6},
    {"neighbours", "K", "knn: how many vote (default: the best across folds)", OPTION_INT,
     FIELD(neighbours), .least = 1, .most = MOST_NEIGHBOURS},
    {0},
};

static bool check(const Method *method, const void *opaque, Error *error) {
    const StageSettings *settings = opaque;
    if (method->variant == METHOD_FISHER && (settings->features != NOT_SET || settings->components))
        return fail_usage(error, "--features and --components are for --method svm or knn");
    if (method->variant != METHOD_SVM && settings->c > 0)
        return fail_usage(error, "--C is for --method svm");
    if (method->variant != METHOD_KNN && settings->neighbours)
        return fail_usage(error, "--neighbours is for --method knn");
    return signature_check(chosen_features(settings), settings->components, error);
}

static bool can_use(const Method *method, const void *settings, const Sample *sample) {
    (void)method;
    return sample_has_class(sample, ((const StageSettings *)settings)->label);
}

static const StageSettings DEFAULTS = {.label = "stage", .features = NOT_SET};

const Trainer STAGE_TRAINER = {
    .task = &STAGE_TASK,
    .methods = METHODS,
    .options = OPTIONS,
    .default_settings = &DEFAULTS,
    .settings_size = sizeof DEFAULTS,
    .check = check,
    .can_use = can_use,
    .truth = "`stage`, or the field that --label names",
};
