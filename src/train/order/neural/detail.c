#include "train/order/neural/detail.h"

#include "base/numeric.h"
#include "tasks/order/truth.h"
#include "train/edges/examples.h"

static const double CHOICES[] = {0, 0.1, 0.2, 0.3};

typedef struct {
    const EdgeTraining *edges;
    FoldSet folds;
} Trial;

/* Of the true neighbours, the share that lie mostly in different guessed segments. */
static double share_parted(const SegmentGraph *truth, LabelMap guess, Arena *arena) {
    LabelMap regions = truth->map;
    regions.ids = NEW(arena, int32_t, PIXELS(regions));
    for (size_t i = 0; i < PIXELS(regions); i++)
        regions.ids[i] = truth->map.ids[i] == NO_SEGMENT ? truth->segment_count : truth->map.ids[i];
    const Majority *owners = region_majorities(guess, regions, truth->segment_count + 1, arena);
    int pairs = 0, parted = 0;
    for (int i = 0; i < truth->contact_count; i++) {
        Contact contact = truth->contacts[i];
        pairs += contact.length >= LEAST_CONTACT;
        parted += contact.length >= LEAST_CONTACT &&
                  owners[contact.first].id != owners[contact.second].id;
    }
    return pairs ? (double)parted / pairs : 1;
}

static bool try_details(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                        Record *record, Error *error) {
    const Trial *trial = context;
    MaskedPhoto masked = {0};
    if (in_folds(trial->folds, origin) && !masked_photo_read(sample, scratch, &masked, error))
        return false;
    if (!masked.truth.ids)
        return true;
    const Hierarchy *hierarchy =
        edge_detect_query(trial->edges->by_fold[origin.fold], &masked.query, scratch);
    SegmentGraph truth = segment_graph(masked.truth, sample->notes.void_id, scratch);
    double *merits = NEW(scratch, double, COUNT_OF(CHOICES));
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++) {
        LabelMap segments = edge_segments(hierarchy, CHOICES[i], scratch, &(int){0});
        merits[i] = segment_covering(masked.truth, sample->notes.void_id, segments, scratch) +
                    share_parted(&truth, segments, scratch);
    }
    if (!isnan(merits[0]))
        record->parts[0] = (Bytes){merits, sizeof CHOICES};
    return true;
}

bool detail_choose(Job *job, const EdgeTraining *edges, double *detail, Error *error) {
    Trial trial = {edges, job->tuning.held_out};
    Pass pass = {"details", try_details, &trial, hash_mix(edges->fingerprint, trial.folds), true};
    double merits[COUNT_OF(CHOICES)];
    if (!job_sum(job, &pass, merits, COUNT_OF(CHOICES), error))
        return false;
    size_t best = 0;
    for (size_t i = 1; i < COUNT_OF(CHOICES); i++)
        best = merits[i] > merits[best] ? i : best;
    *detail = CHOICES[best];
    return true;
}
