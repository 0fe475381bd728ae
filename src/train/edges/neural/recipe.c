#include "train/edges/neural/recipe.h"

#include "base/random.h"
#include "tasks/edges/neural/likeness.h"
#include "tasks/edges/neural/segmenter.h"
#include "train/edges/neural/cohesion.h"
#include "train/edges/neural/kinds.h"
#include "train/edges/rounds.h"
#include "train/edges/threshold.h"
#include "train/neural/fit.h"

bool edges_neural_can_use(const void *settings, const Sample *sample) {
    return has_mask(settings, sample);
}

static bool note_mask(const void *context, const Sample *sample, Origin origin, Arena *scratch,
                      Record *record, Error *error) {
    (void)context, (void)origin, (void)scratch, (void)error;
    record->parts[0] = (Bytes){"m", sample_has(sample, PART_SEGMENTS)};
    return true;
}

static bool count_masks(Job *job, size_t *masks, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    const Record *records;
    if (!job_extract(job, &(Pass){.name = "masks", .extract = note_mask}, &bulk, &records, error))
        return false;
    int64_t own = 0;
    for (size_t i = 0; i < job->count; i++)
        own += records[i].parts[0].size && in_folds(TRAINING_FOLDS, job->origins[i]);
    *masks = team_total(job->team, own);
    return *masks || fail(error, "no training sample has a mask to learn boundaries from");
}

static Fragments find_fragments(const void *edges, const MaskedPhoto *masked, Origin origin,
                                Arena *arena) {
    (void)origin;
    return neural_fragments(edges, &masked->query, masked->photo, arena);
}

static bool learn_merging(Job *job, uint64_t network, size_t masks, NeuralEdges *edges,
                          Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    size_t kind_bytes = sizeof(float) * edges->kinds.dims * edges->kinds.components;
    FragmentSource source = {find_fragments, edges,
                             hash_bytes(network, edges->kinds.directions, kind_bytes), false};
    Mosaics mosaics = {.samples = masks};
    return rounds_extract(job, source, &bulk, &mosaics.records, error) &&
           rounds_train(job, mosaics, &NEURAL_CUES, &edges->merger, error) &&
           cohesion_train(job, mosaics, &edges->merger, &edges->cohesion, error);
}

bool edges_neural_finish(Job *job, const void *settings, Section section, Error *error) {
    (void)settings;
    NeuralEdges edges;
    uint64_t network = section_hash(section_root(section));
    size_t masks;
    return neural_load(section, job->arena, &edges.model, error) &&
           count_masks(job, &masks, error) &&
           kinds_train(job, &edges.model, network, masks, &edges.kinds, error) &&
           learn_merging(job, network, masks, &edges, error) &&
           edges_finish(job, "neural", &edges, section, error);
}

static bool train(Job *job, const Method *method, const void *settings, Section model,
                  Error *error) {
    (void)method;
    /* `order --edges` takes the whole network, and reads its depth. */
    return neural_fit(job, settings, LEARNS_CONTOURS | LEARNS_DEPTH | KEEPS_DEPTH, model, error) &&
           edges_neural_finish(job, settings, model, error);
}

const Recipe NEURAL_EDGES_RECIPE = {
    train, edges_neural_can_use, {NEURAL_OPTIONS}, .settings_size = sizeof(NeuralSettings)};
