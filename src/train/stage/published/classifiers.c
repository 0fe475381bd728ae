#include "train/stage/published/classifiers.h"

#include "learn/choice.h"
#include "learn/knn.h"
#include "learn/svm.h"
#include "train/scene/published/signature.h"
#include "train/stage/truth.h"

#include <string.h>

enum { USUAL_COMPONENTS = 64, SAMPLES_PER_COMPONENT = 3, MOST_COMPONENTS = 512 };
/* The prior is weak because the margins of an SVM shrink with its C. */
static const double USUAL_SHARPNESS = 1.5, SHARPNESS_PENALTY = 0.01;

typedef struct {
    StageSettings stage;
    int features, components, neighbours;
    double c;
} Settings;

static const Settings DEFAULTS = {STAGE_DEFAULTS, .features = SIGNATURE_GIST - SIGNATURE_WEIBULL};

static const Option SIGNATURE_OPTIONS[] = {
    {"features", "weibull|pyramid|gist", "what they see (default gist)", OPTION_CHOICE,
     .offset = offsetof(Settings, features)},
    {"components", "N", "dimensions after PCA (default 64, or fewer for few samples)", OPTION_INT,
     offsetof(Settings, components), .least = 1, .most = MOST_COMPONENTS},
    {0},
};

static const Option SVM_OPTIONS[] = {
    {"C", "C", "the weight of the loss (default: the best on held-out samples)", OPTION_REAL,
     offsetof(Settings, c), .least = 1e-6, .most = 1e6},
    {0},
};

static const Option KNN_OPTIONS[] = {
    {"neighbours", "K", "how many vote (default: the best across folds)", OPTION_INT,
     offsetof(Settings, neighbours), .least = 1, .most = MOST_NEIGHBOURS},
    {0},
};

typedef struct {
    Job *job;
    const Settings *settings;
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
    Neighbours neighbours;
    if (!knn_train(job->team, &classifier->rows, classifier->classes, k, job->arena, &neighbours,
                   classifier->scores, error))
        return false;
    neighbours_save(&neighbours, section);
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

static SignatureKind chosen_features(const Settings *settings) {
    return SIGNATURE_WEIBULL + settings->features;
}

static bool train(Job *job, const Method *method, const void *given, Section model, Error *error) {
    const Settings *settings = given;
    SCOPED Arena bulk = team_bulk_arena(job->team);
    SignatureSettings signature = {chosen_features(settings), settings->stage.label,
                                   settings->components, USUAL_COMPONENTS, SAMPLES_PER_COMPONENT};
    SceneTruths truths;
    Classifier classifier = {.job = job, .settings = settings};
    if (!signature_train(job, &signature, &bulk, model, &truths, &classifier.rows, error))
        return false;
    stage_save_label(job, settings->stage.label, &truths, model);
    classes_save(truths.classes, model);
    RowBlock *blocks = NEW_COPY(&bulk, RowBlock, classifier.rows.blocks, job->count);
    float *targets = NEW(&bulk, float, job->count);
    for (size_t i = 0; i < job->count; i++) {
        targets[i] = (float)truths.items[i].class_index;
        blocks[i].targets = &targets[i];
        blocks[i].count = truths.items[i].class_index != NO_CLASS;
    }
    classifier.rows.blocks = blocks;
    classifier.classes = truths.classes.count;
    classifier.scores = NEW(&bulk, double, job->count *classifier.classes);
    Section section = section_add(model, "classifier");
    ChoiceSource source = {job->count,        classifier.classes, 1,
                           SHARPNESS_PENALTY, fill_scores,        &classifier};
    double sharpness = USUAL_SHARPNESS;
    bool ok = method->variant == STAGE_SVM ? fit_svm(&classifier, &bulk, section, error)
                                           : fit_knn(&classifier, section, error);
    if (!ok || !choice_train(job->team, &source, &sharpness, error))
        return false;
    section_set(section, "{s:f}", "sharpness", sharpness);
    stage_score_held_out(job, &truths, classifier.scores);
    return true;
}

static bool check(const Method *method, const void *opaque, Error *error) {
    (void)method;
    const Settings *settings = opaque;
    return signature_check(chosen_features(settings), settings->components, error);
}

const Recipe STAGE_SVM_RECIPE = {
    train,           stage_can_use, {STAGE_OPTIONS, SIGNATURE_OPTIONS, SVM_OPTIONS},
    sizeof DEFAULTS, &DEFAULTS,     check};

const Recipe STAGE_KNN_RECIPE = {
    train,           stage_can_use, {STAGE_OPTIONS, SIGNATURE_OPTIONS, KNN_OPTIONS},
    sizeof DEFAULTS, &DEFAULTS,     check};
