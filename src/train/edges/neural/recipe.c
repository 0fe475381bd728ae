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

static Fragments find_fragments(const void *edges, const MaskedPhoto *masked, Origin origin,
                                Arena *arena) {
    (void)origin;
    return neural_fragments(edges, &masked->query, masked->photo, arena);
}

static bool learn_merging(Job *job, uint64_t network, NeuralEdges *edges, Error *error) {
    SCOPED Arena bulk = team_bulk_arena(job->team);
    size_t kind_bytes = sizeof(float) * edges->kinds.dims * edges->kinds.components;
    FragmentSource source = {find_fragments, edges,
                             hash_bytes(network, edges->kinds.directions, kind_bytes), false};
    const Record *records;
    return rounds_extract(job, source, &bulk, &records, error) &&
           rounds_train(job, records, &NEURAL_CUES, &edges->merger, error) &&
           cohesion_train(job, records, &edges->merger, &edges->cohesion, error);
}

bool edges_neural_finish(Job *job, const void *settings, Section section, Error *error) {
    (void)settings;
    NeuralEdges edges;
    uint64_t network = section_hash(section_root(section));
    return neural_load(section, job->arena, &edges.model, error) &&
           kinds_train(job, &edges.model, network, &edges.kinds, error) &&
           learn_merging(job, network, &edges, error) &&
           edges_finish(job, "neural", &edges, section, error);
}

static bool train(Job *job, const Method *method, const void *settings, Section model,
                  Error *error) {
    (void)method;
    return neural_fit(job, settings, LEARNS_CONTOURS, model, error) &&
           edges_neural_finish(job, settings, model, error);
}

const Recipe NEURAL_EDGES_RECIPE = {
    train, edges_neural_can_use, {NEURAL_OPTIONS}, .settings_size = sizeof(NeuralSettings)};
