#include "train/order/examples.h"

#include "tasks/order/boosted.h"
#include "tasks/order/task.h"
#include "tasks/order/truth.h"

static const float UNSCORED_WEIGHT = 0.25F;

static float weight_of(const Contact *contact) {
    return contact->length >= LEAST_CONTACT ? 1 : UNSCORED_WEIGHT;
}

static bool label_by_depth(const Sample *sample, const View *view, Arena *arena, Label *labels,
                           Error *error) {
    const double tie_width = 0.02; /* in the log of the ratio */
    const SegmentGraph *graph = &view->graph;
    double *depths,
        least = view->kind == MASK_AUTOMATIC ? LEAST_SHARE * (double)PIXELS(graph->map) : 1;
    if (!segment_depths(sample, graph, least, arena, &depths, error))
        return false;
    for (int i = 0; i < graph->contact_count; i++) {
        const Contact *contact = &graph->contacts[i];
        double lead = log(depths[contact->second] / depths[contact->first]);
        if (lead < 0 || lead > 0)
            labels[i] = (Label){(float)logistic(lead / tie_width), weight_of(contact)};
    }
    return true;
}

/* For each guessed segment, the true one that has most of its pixels, if any has over half: Boyer
 * and Moore's vote, then a count. */
static const int *majority_segments(const SegmentGraph *guess, const SegmentGraph *truth,
                                    Arena *arena) {
    int *owners = NEW_ZERO(arena, int, guess->segment_count);
    int *leads = NEW_ZERO(arena, int, guess->segment_count),
        *counts = NEW_ZERO(arena, int, guess->segment_count);
    for (size_t i = 0; i < PIXELS(guess->map); i++) {
        int segment = guess->map.ids[i];
        if (!leads[segment])
            owners[segment] = truth->map.ids[i];
        leads[segment] += owners[segment] == truth->map.ids[i] ? 1 : -1;
    }
    for (size_t i = 0; i < PIXELS(guess->map); i++)
        counts[guess->map.ids[i]] += owners[guess->map.ids[i]] == truth->map.ids[i];
    for (int i = 0; i < guess->segment_count; i++)
        if (counts[i] <= guess->segments[i].area / 2)
            owners[i] = NO_SEGMENT;
    return owners;
}

static void label_by_list(const Sample *sample, const View *view, LabelMap mask, Arena *arena,
                          Label *labels) {
    const SegmentGraph *graph = &view->graph;
    bool automatic = view->kind == MASK_AUTOMATIC;
    SegmentGraph truth = automatic ? segment_graph(mask, sample->notes.void_id, arena) : *graph;
    const float *votes = pair_votes(&truth, pairs_by_list(sample, &truth, 1, arena), arena);
    const int *owners = automatic ? majority_segments(graph, &truth, arena) : NULL;
    for (int i = 0; i < graph->contact_count; i++) {
        const Contact *contact = &graph->contacts[i];
        int first = owners ? owners[contact->first] : contact->first;
        int second = owners ? owners[contact->second] : contact->second;
        int listed = first == NO_SEGMENT ? -1 : graph_find_contact(&truth, first, second);
        if (listed >= 0 && votes[listed] != 0)
            labels[i] = (Label){(votes[listed] > 0) == (first < second), weight_of(contact)};
    }
}

bool example_read(const Sample *sample, const EdgeDetector *detector, Arena *arena,
                  Example *example, Error *error) {
    bool by_depth = detector ? sample_has(sample, PART_DEPTH) : !sample->notes.has_order;
    Query query;
    Mask own = {.void_id = sample->notes.void_id, .kind = MASK_GIVEN};
    if (!query_from_sample(&ORDER_TASK, sample, arena, &query, error) ||
        (!(detector && by_depth) && !sample_segments(sample, arena, &own.map, error)))
        return false;
    const View *view =
        view_new(query.photo, detector ? automatic_mask(detector, &query, arena) : own, arena);
    Label *labels = NEW_ZERO(arena, Label, view->graph.contact_count);
    *example = (Example){view, labels};
    if (by_depth)
        return label_by_depth(sample, view, arena, labels, error);
    label_by_list(sample, view, own.map, arena, labels);
    return true;
}

Bytes judge_order(const SegmentGraph *graph, const Label *labels, const float *scores,
                  const double *places, Arena *arena) {
    const float *margins = order_margins(graph, scores, places, arena);
    Verdict *verdicts = NEW(arena, Verdict, graph->contact_count);
    size_t count = 0;
    for (int i = 0; i < graph->contact_count; i++)
        if (labels[i].weight > UNSCORED_WEIGHT)
            verdicts[count++] = (Verdict){margins[i], first_in_front(&graph->contacts[i], places) ==
                                                          (labels[i].first_in_front > 0.5F)};
    return (Bytes){verdicts, count * sizeof *verdicts};
}

bool sum_verdicts(Job *job, const Bytes *verdicts, FoldSet folds, Judgement *judgement,
                  Error *error) {
    Arena bulk = team_bulk_arena(job->team);
    RowBlock *blocks = NEW(&bulk, RowBlock, job->count);
    int64_t pairs = 0, correct = 0;
    for (size_t i = 0; i < job->count; i++) {
        const Verdict *own = verdicts[i].data;
        size_t count = in_folds(folds, job->origins[i]) ? verdicts[i].size / sizeof *own : 0;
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
    judgement->accuracy = pairs ? (double)correct / (double)pairs : NAN;
    bool ok = platt_calibrate(job->team, &(Rows){blocks, job->count, 1}, TRAINING_FOLDS,
                              &judgement->calibration, error);
    arena_free(&bulk);
    return ok;
}

void describe_orderer(Section section, const char *method, bool extended,
                      const Judgement judgements[MASK_KINDS]) {
    section_set(section, "{s:s, s:{s:i, s:s}}", "method", method, "features", "version",
                ORDER_FEATURES_VERSION, "set", extended ? "all" : "paper");
    Section confidence = section_add(section, "confidence");
    for (int kind = 0; kind < MASK_KINDS; kind++)
        section_set(confidence, "{s:[ff]}", MASK_KIND_NAMES[kind],
                    judgements[kind].calibration.slope, judgements[kind].calibration.offset);
}
