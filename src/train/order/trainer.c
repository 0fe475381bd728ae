#include "train/order/trainer.h"

#include "tasks/order/method.h"
#include "tasks/order/task.h"
#include "train/order/light/boosted.h"
#include "train/order/published/paper.h"

#include <stddef.h>

enum { FEATURES_ALL, FEATURES_PAPER };
enum { BOOSTED = PAPER_METHODS };

typedef struct {
    int features;
    double c;
    const char *edges;
    bool no_structure, occlusion;
} Settings;

static const Option OPTIONS[] = {
    {"features", "all|paper", "for the paper's methods: `paper` keeps to its features",
     .kind = OPTION_CHOICE, .offset = offsetof(Settings, features)},
    {"C", "VALUE", "the SVMs' C (default: chosen on held-out data)", .kind = OPTION_REAL,
     .offset = offsetof(Settings, c), .least = 1e-6, .most = 1e9},
    {"edges", "MODEL|none",
     "reuse this boundary detector, or make a model for given masks only (default: train one)",
     .kind = OPTION_TEXT, .offset = offsetof(Settings, edges)},
    {"no-structure", NULL, "for `" BOOSTED_NAME "`: leave out the structured SVM",
     .kind = OPTION_FLAG, .offset = offsetof(Settings, no_structure)},
    {"occlusion", NULL,
     "for `" BOOSTED_NAME
     "`: learn which segment hides which, from jumps in depth and from `ground`",
     .kind = OPTION_FLAG, .offset = offsetof(Settings, occlusion)},
    {0},
};

static Truth truth_of(const Settings *settings) {
    return settings->occlusion ? TRUTH_OCCLUSION : TRUTH_STATED;
}

static bool check(const Method *method, const void *given, Error *error) {
    const Settings *settings = given;
    if (method->variant == BOOSTED && settings->features == FEATURES_PAPER)
        return fail_usage(
            error, "--features paper needs one of the paper's methods, such as --method global");
    if (method->variant != BOOSTED && (settings->no_structure || settings->occlusion))
        return fail_usage(error, "--no-structure and --occlusion are for --method " BOOSTED_NAME);
    if (settings->c > 0 && (settings->no_structure || method->variant == PAPER_JA))
        return fail_usage(error, "--C is for an SVM, and this model has none");
    return true;
}

static bool train(Job *job, const Method *method, const void *given, Section model, Error *error) {
    const Settings *settings = given;
    BoostedSettings boosted = {
        .truth = truth_of(settings), .structured = !settings->no_structure, .c = settings->c};
    EdgeTraining edges;
    if (!settings->edges || strcmp(settings->edges, "none") != 0) {
        Section section = section_add(model, "edges");
        if (settings->edges ? !edges_reuse(job, settings->edges, section, &edges, error)
                            : !edges_train(job, section, &edges, error))
            return false;
        boosted.edges = &edges;
        boosted.edges_hash = edges.fingerprint;
    }
    PaperSetup setup = {(PaperMethod)method->variant, settings->features == FEATURES_ALL};
    double accuracy;
    if (method->variant == BOOSTED ? !boosted_train(job, &boosted, model, NULL, &accuracy, error)
                                   : !paper_train(job, setup, settings->c, model, &accuracy, error))
        return false;
    if (!isnan(accuracy))
        job_set_score(job, "accuracy", accuracy, false);
    return true;
}

static bool can_use(const Method *method, const void *settings, const Sample *sample) {
    (void)method;
    return has_labels(sample, truth_of(settings));
}

static const Method METHODS[] = {
    {BOOSTED_NAME, "trees on pairs of segments, then a structured SVM on whole images", train,
     BOOSTED},
    {"bf", "an SVM on Hoiem's boundary features", train, PAPER_BF},
    {"ja", "a rule on the angles at junctions", train, PAPER_JA},
    {"pbf", "an SVM on boundary features and convexity", train, PAPER_PBF},
    {"pjf", "an SVM on junction angles and SIFT", train, PAPER_PJF},
    {"com", "a ranking SVM on junction and boundary features", train, PAPER_COM},
    {"global", "com, made consistent by a Markov random field", train, PAPER_GLOBAL},
    {0},
};

const Trainer ORDER_TRAINER = {
    .task = &ORDER_TASK,
    .methods = METHODS,
    .options = OPTIONS,
    .default_settings = &(const Settings){.features = FEATURES_ALL},
    .settings_size = sizeof(Settings),
    .check = check,
    .can_use = can_use,
    .reads_depth_late = true,
    .truth = "a mask, with `order` or depth",
};
