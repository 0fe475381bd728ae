#include "train/order/light/boosted.h"

#include "train/order/options.h"

bool order_train(Job *job, const EdgeTraining *edges, Section section, OrderTraining *by_fold,
                 Error *error) {
    RankerSettings ranker = {"boosted", *edges, TRUTH_OCCLUSION, .structured = true};
    double accuracy;
    return ranker_train(job, &ranker, section, by_fold->by_fold, &accuracy, error);
}

static const Option OPTIONS[] = {RANKER_OPTION_ROWS(0), {0}};

static bool train(Job *job, const Method *method, const void *given, Section model, Error *error) {
    (void)method;
    const RankerChoices *settings = given;
    RankerSettings ranker = chosen_ranker("boosted", settings);
    double accuracy;
    if (!edges_embed(job, settings->order.edges, model, &ranker.edges, error) ||
        !ranker_train(job, &ranker, model, NULL, &accuracy, error))
        return false;
    job_set_score(job, "accuracy", accuracy, false);
    return true;
}

static bool can_use(const void *settings, const Sample *sample) {
    return has_labels(sample, chosen_truth(settings));
}

static bool check(const Method *method, const void *given, Error *error) {
    (void)method;
    const RankerChoices *settings = given;
    return order_check(&settings->order, !settings->no_structure, error);
}

const Recipe BOOSTED_RECIPE = {
    .train = train,
    .can_use = can_use,
    .options = {OPTIONS},
    .settings_size = sizeof(RankerChoices),
    .check = check,
};
