#include "train/order/neural/recipe.h"

#include "base/file.h"
#include "tasks/order/neural/perception.h"
#include "train/edges/neural/recipe.h"
#include "train/order/neural/detail.h"
#include "train/order/neural/survey.h"

static const Option OPTIONS[] = {RANKER_OPTION_ROWS(offsetof(NeuralOrderSettings, ranker)), {0}};

static const RankerChoices *choices_of(const NeuralOrderSettings *settings) {
    static const RankerChoices DEFAULTS;
    return settings ? &settings->ranker : &DEFAULTS;
}

bool order_neural_can_use(const void *settings, const Sample *sample) {
    return has_labels(sample, chosen_truth(choices_of(settings)));
}

static bool note_metres(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                        Record *record, Error *error) {
    static const double ONE = 1;
    (void)context, (void)origin, (void)scratch, (void)error;
    if (sample_has(sample, PART_DEPTH) || sample->notes.point_count ||
        !isnan(sample->notes.mean_depth))
        record->parts[0] = (Bytes){&ONE, sizeof ONE};
    return true;
}

static bool find_metres(Job *job, bool *found, Error *error) {
    double count = 0;
    bool ok = job_sum(job, &(Pass){.name = "depths", .extract = note_metres}, &count, 1, error);
    *found = count > 0;
    return ok;
}

/* Occlusion is learned for use on other kinds of photograph, where the folds' confidence is too
 * high. And what hides a thing that is nearer on average is "in front" in only one of two senses.
 * Both factors were chosen on the training parts of OSD and BSDS. */
static void temper_confidence(Section section) {
    const double factor = 0.75;
    Section confidence = section_add(section, "confidence");
    section_set(confidence, "{s:f}", "against_depths", 0.6);
    json_t *term;
    size_t i;
    for (int kind = 0; kind < MASK_KINDS; kind++)
        json_array_foreach (json_object_get(confidence.json, MASK_KIND_NAMES[kind]), i, term)
            json_real_set(term, factor * json_real_value(term));
}

static bool adopt_detector(Job *job, Section model, RankerSettings *ranker, Error *error) {
    Section root = section_root(model), section;
    EdgeTraining *edges = &ranker->edges;
    if (!section_has(root, "edges"))
        return true;
    if (!section_find(root, "edges", &section, error) ||
        !edge_detector_load(section, job->arena, &edges->by_fold[0], error))
        return false;
    edges->fingerprint = ranker->perception.fingerprint;
    for (int fold = 1; fold <= FOLDS; fold++)
        edges->by_fold[fold] = edges->by_fold[0];
    /* Occlusion is between whole things, and a finer cut parts heads from bodies. */
    if (ranker->truth == TRUTH_STATED && !detail_choose(job, edges, &ranker->detail, error))
        return false;
    section_set(model, "{s:f}", "detail", ranker->detail);
    return true;
}

bool order_neural_finish(Job *job, const void *given, Section section, Error *error) {
    const NeuralOrderSettings *settings = given;
    NeuralOrderer orderer = {.knows_metres = true};
    uint64_t fingerprint = section_hash(section_root(section));
    RankerSettings ranker = chosen_ranker("neural", choices_of(settings));
    ranker.perception =
        (Perception){neural_order_perceive, &orderer, PERCEIVED_CUES, .fingerprint = fingerprint};
    bool is_fresh = settings && path_is_folder(settings->neural.init);
    double accuracy;
    if ((is_fresh && !find_metres(job, &orderer.knows_metres, error)) ||
        !neural_load(section, job->arena, &orderer.network, error) ||
        !survey_tokens(job, &orderer.network, fingerprint, &orderer.projection, error) ||
        !survey_handicap(job, &orderer.network, fingerprint, &ranker.perception.tokens, error) ||
        !adopt_detector(job, section, &ranker, error) ||
        !ranker_train(job, &ranker, section, NULL, &accuracy, error))
        return false;
    if (!orderer.knows_metres)
        section_set(section_add(section_root(section), "heads"), "{s:b}", "metres", false);
    if (ranker.truth == TRUTH_OCCLUSION)
        temper_confidence(section);
    projection_save(&orderer.projection, section_add(section, "projection"));
    job_set_score(job, "accuracy", accuracy, false);
    return true;
}

/* A neural detector reads its own network, so that comes with it. A file that cannot be read is
 * left for edges_embed to report. */
static bool brings_network(const char *detector) {
    SCOPED Arena scratch = {0};
    Section model;
    return detector && strcmp(detector, "none") != 0 &&
           model_file_read(detector, &scratch, &model, &(Error){0}) &&
           section_has(model, "encoder");
}

/* Beside a light detector, or none, the network has only depth to learn, if the samples have any.
 */
static bool borrow_detector(Job *job, NeuralOrderSettings *settings, Section model, Error *error) {
    NeuralSettings *neural = &settings->neural;
    const char *detector = settings->ranker.order.edges;
    if (!edges_embed(job, detector, model, &(EdgeTraining){0}, error))
        return false;
    if (section_has(model, "encoder")) {
        neural->init = detector;
        return true;
    }
    bool has_metres = false;
    if (!neural->frozen && !find_metres(job, &has_metres, error))
        return false;
    neural->frozen |= !has_metres && !path_is_folder(neural->init);
    return neural_fit(job, neural, LEARNS_DEPTH | KEEPS_DEPTH, model, error);
}

static bool train_detector(Job *job, const NeuralSettings *settings, Section model, Error *error) {
    return neural_fit(job, settings, LEARNS_DEPTH | KEEPS_DEPTH | LEARNS_CONTOURS, model, error) &&
           edges_neural_finish(job, NULL, section_add(model, "edges"), error);
}

static bool train(Job *job, const Method *method, const void *given, Section model, Error *error) {
    (void)method;
    NeuralOrderSettings settings = *(const NeuralOrderSettings *)given;
    return (settings.ranker.order.edges ? borrow_detector(job, &settings, model, error)
                                        : train_detector(job, &settings.neural, model, error)) &&
           order_neural_finish(job, &settings, model, error);
}

static bool check(const Method *method, const void *given, Error *error) {
    (void)method;
    const NeuralOrderSettings *settings = given;
    const NeuralSettings *neural = &settings->neural;
    const char *detector = settings->ranker.order.edges;
    bool tunes = neural->steps || neural->batch || neural->tokens || neural->rate;
    if (brings_network(detector) &&
        (tunes || (neural->init && strcmp(neural->init, detector) != 0)))
        return fail_usage(error,
                          "%s: its detector comes with its network, which --edges keeps as it is; "
                          "to fine-tune that network, give it as --init and leave out --edges",
                          detector);
    return order_check(&settings->ranker.order, !settings->ranker.no_structure, error);
}

const Recipe NEURAL_ORDER_RECIPE = {train,
                                    order_neural_can_use,
                                    {NEURAL_OPTIONS, OPTIONS},
                                    sizeof(NeuralOrderSettings),
                                    .check = check};
