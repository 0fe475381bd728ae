#include "train/order/examples.h"

#include "tasks/order/task.h"

static bool with_mask(const Sample *sample, const Query *query, Mask mask, Truth truth,
                      Arena *arena, Example *example, Error *error) {
    *example = (Example){.view = view_new(query->photo, mask, arena), .query = *query};
    return label_contacts(sample, example->view, truth, arena, &example->labels, error);
}

bool example_read(const Sample *sample, Truth truth, Arena *arena, Example *example, Error *error) {
    Query query;
    Mask mask = {.void_id = sample->notes.void_id, .kind = MASK_GIVEN};
    return query_from_sample(&ORDER_TASK, sample, arena, &query, error) &&
           sample_segments(sample, arena, &mask.map, error) &&
           with_mask(sample, query_sharing(&query, arena), mask, truth, arena, example, error);
}

bool example_segmented(const Sample *sample, const Example *given, const EdgeDetector *detector,
                       double detail, Truth truth, Arena *arena, Example *example, Error *error) {
    return with_mask(sample, &given->query, automatic_mask(detector, detail, &given->query, arena),
                     truth, arena, example, error);
}

Bytes order_outcomes(const SegmentGraph *graph, const Label *labels, const float *scores,
                     const double *places, Arena *arena) {
    const float *margins = order_margins(graph, scores, places, arena);
    Outcome *outcomes = NEW(arena, Outcome, graph->contact_count);
    size_t count = 0;
    for (int i = 0; i < graph->contact_count; i++)
        if (labels[i].weight >= 1)
            outcomes[count++] = (Outcome){margins[i], first_in_front(&graph->contacts[i], places) ==
                                                          (labels[i].first_in_front > 0.5F)};
    return (Bytes){outcomes, count * sizeof *outcomes};
}

bool evaluate_outcomes(Job *job, const Bytes *outcomes, FoldSet folds, Evaluation *evaluation,
                       Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    RowBlock *blocks = NEW(&bulk, RowBlock, job->count);
    int64_t pairs = 0, correct = 0;
    for (size_t i = 0; i < job->count; i++) {
        const Outcome *own = outcomes[i].data;
        size_t count = in_folds(folds, job->origins[i]) ? outcomes[i].size / sizeof *own : 0;
        float *margins = NEW(&bulk, float, 2 * count), *targets = margins + count;
        for (size_t k = 0; k < count; k++, pairs++) {
            margins[k] = own[k].margin;
            targets[k] = own[k].correct;
            correct += own[k].correct > 0;
        }
        /* Platt's method scales by the training folds, so held-out rows pose as one of those. */
        blocks[i] = (RowBlock){{job->origins[i].id, 0}, count, margins, targets, NULL};
    }
    pairs = team_total(job->team, pairs);
    correct = team_total(job->team, correct);
    evaluation->accuracy = pairs ? (double)correct / (double)pairs : NAN;
    return platt_calibrate(job->team, &(Rows){blocks, job->count, 1}, TRAINING_FOLDS,
                           &evaluation->calibration, error);
}

void describe_orderer(Section section, const char *method, bool extended,
                      const Evaluation evaluations[MASK_KINDS]) {
    section_set(section, "{s:s, s:{s:i, s:s}}", "method", method, "features", "version",
                ORDER_FEATURES_VERSION, "set", extended ? "all" : "paper");
    Section confidence = section_add(section, "confidence");
    for (int kind = 0; kind < MASK_KINDS; kind++)
        section_set(confidence, "{s:[ff]}", MASK_KIND_NAMES[kind],
                    evaluations[kind].calibration.slope, evaluations[kind].calibration.offset);
}
