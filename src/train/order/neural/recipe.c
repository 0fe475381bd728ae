#include "train/order/neural/recipe.h"

#include "tasks/order/neural/perception.h"
#include "train/edges/neural/recipe.h"
#include "train/order/neural/survey.h"

static const Option OPTIONS[] = {RANKER_OPTION_ROWS(offsetof(NeuralOrderSettings, ranker)), {0}};

static const RankerChoices *choices_of(const NeuralOrderSettings *settings) {
    static const RankerChoices DEFAULTS;
    return settings ? &settings->ranker : &DEFAULTS;
}

bool order_neural_can_use(const void *settings, const Sample *sample) {
    return has_labels(sample, chosen_truth(choices_of(settings)));
}

static bool find_detector(Section root, Arena *arena, EdgeTraining *edges, Error *error) {
    Section section;
    if (!section_has(root, "edges"))
        return true;
    if (!section_find(root, "edges", &section, error) ||
        !edge_detector_load(section, arena, &edges->by_fold[0], error))
        return false;
    edges->fingerprint = section_hash(section);
    for (int fold = 1; fold <= FOLDS; fold++)
        edges->by_fold[fold] = edges->by_fold[0];
    return true;
}

bool order_neural_finish(Job *job, const void *settings, Section section, Error *error) {
    Section root = section_root(section);
    NeuralOrderer orderer;
    RankerSettings ranker = chosen_ranker("neural", choices_of(settings));
    if (!neural_load(root, job->arena, &orderer.network, error) ||
        !find_detector(root, job->arena, &ranker.edges, error) ||
        !survey_network(job, section_hash(root), &orderer, error))
        return false;
    projection_save(&orderer.projection, section_add(section, "projection"));
    ranker.perception =
        (Perception){neural_order_perceive, &orderer, PERCEIVED_CUES, section_hash(root)};
    double accuracy;
    if (!ranker_train(job, &ranker, section, NULL, &accuracy, error))
        return false;
    job_set_score(job, "accuracy", accuracy, false);
    return true;
}

static bool train(Job *job, const Method *method, const void *given, Section model, Error *error) {
    (void)method;
    const NeuralOrderSettings *settings = given;
    const char *detector = settings->ranker.order.edges;
    Objectives objectives = LEARNS_DEPTH | KEEPS_DEPTH | (detector ? 0 : LEARNS_CONTOURS);
    return neural_fit(job, &settings->neural, objectives, model, error) &&
           (detector ? edges_embed(job, detector, model, &(EdgeTraining){0}, error)
                     : edges_neural_finish(job, NULL, section_add(model, "edges"), error)) &&
           order_neural_finish(job, settings, model, error);
}

static bool check(const Method *method, const void *given, Error *error) {
    (void)method;
    const NeuralOrderSettings *settings = given;
    return order_check(&settings->ranker.order, !settings->ranker.no_structure, error);
}

const Recipe NEURAL_ORDER_RECIPE = {train,
                                    order_neural_can_use,
                                    {NEURAL_OPTIONS, OPTIONS},
                                    sizeof(NeuralOrderSettings),
                                    .check = check};
