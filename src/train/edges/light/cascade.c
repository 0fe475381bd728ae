#include "train/edges/light/cascade.h"

#include "base/random.h"
#include "train/edges/light/contours.h"
#include "train/edges/rounds.h"
#include "train/edges/threshold.h"

typedef struct {
    int steps;
} Settings;

static const Option OPTIONS[] = {
    {"steps", "N", "steps of the contour network's training (default: by the data, up to 4000)",
     OPTION_INT, offsetof(Settings, steps), .least = 1, .most = 1e7},
    {0},
};

typedef struct {
    const Network *network;
    FoldSet seen; /* by the network */
} Extraction;

static Fragments find_fragments(const void *context, const MaskedPhoto *masked, Origin origin,
                                Arena *arena) {
    const Extraction *extraction = context;
    Contours contours = in_folds(extraction->seen, origin)
                            ? find_contours_upside_down(extraction->network, masked->photo, arena)
                            : find_contours(extraction->network, masked->photo, arena);
    return fragments_find(contours, masked->photo, arena);
}

static bool learn(Job *job, int steps, Cascade *cascade, Error *error) {
    Network *network = &cascade->network;
    if (!contours_train(job, steps, network, error))
        return false;
    size_t weight_bytes = network_offset(network, network->layer_count) * sizeof(float);
    Extraction extraction = {network, job->tuning.fit};
    FragmentSource source = {find_fragments, &extraction,
                             hash_bytes(extraction.seen, network->weights, weight_bytes), true};
    SCOPED Arena bulk = team_bulk_arena(job->team);
    const Record *records;
    return rounds_extract(job, source, &bulk, &records, error) &&
           rounds_train(job, (Mosaics){records, job->total}, &CASCADE_CUES, &cascade->merger,
                        error);
}

static bool train(Job *job, const Method *method, const void *settings, Section model,
                  Error *error) {
    Cascade cascade = {0};
    return learn(job, ((const Settings *)settings)->steps, &cascade, error) &&
           edges_finish(job, method->name, &cascade, model, error);
}

const Recipe CASCADE_RECIPE = {
    .train = train,
    .can_use = has_mask,
    .options = {OPTIONS},
    .settings_size = sizeof(Settings),
};

bool cascade_train(Job *job, EdgeDetector *detector, Error *error) {
    Cascade *cascade = NEW_ZERO(job->arena, Cascade, 1);
    *detector = (EdgeDetector){.method = edge_method_named("cascade"), .state = cascade};
    return learn(job, 0, cascade, error);
}

static Hierarchy detect_upside_down(const void *state, const Query *query, Image photo,
                                    Arena *arena) {
    (void)query;
    const Cascade *cascade = state;
    Contours contours = find_contours_upside_down(&cascade->network, photo, arena);
    return merger_hierarchy(&cascade->merger, fragments_find(contours, photo, arena), arena);
}

const EdgeDetector *cascade_upside_down(const EdgeDetector *detector, Arena *arena) {
    static const EdgeMethod UPSIDE_DOWN = {.detect = detect_upside_down};
    if (detector->method->detect != cascade_detect)
        return detector;
    EdgeDetector *turned = NEW_COPY(arena, EdgeDetector, detector, 1);
    turned->method = &UPSIDE_DOWN;
    return turned;
}
