#include "train/edges/light/cascade.h"

#include "train/edges/examples.h"
#include "train/edges/light/contours.h"
#include "train/edges/light/rounds.h"
#include "train/edges/threshold.h"

typedef struct {
    int steps;
} Settings;

static const Option OPTIONS[] = {
    {"steps", "N", "steps of the contour network's training (default: by the data, up to 4000)",
     OPTION_INT, offsetof(Settings, steps), .least = 1, .most = 1e7},
    {0},
};

static bool learn(Job *job, int steps, Cascade *cascade, Error *error) {
    return contours_train(job, steps, &cascade->network, error) &&
           rounds_train(job, cascade, error);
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

static Hierarchy detect_upside_down(const void *state, Image photo, Arena *arena) {
    const Cascade *cascade = state;
    Contours contours = find_contours_upside_down(&cascade->network, photo, arena);
    return cascade_hierarchy(cascade, contours, photo, arena);
}

const EdgeDetector *cascade_upside_down(const EdgeDetector *detector, Arena *arena) {
    static const EdgeMethod UPSIDE_DOWN = {.detect = detect_upside_down};
    if (detector->method->detect != cascade_detect)
        return detector;
    EdgeDetector *turned = NEW_COPY(arena, EdgeDetector, detector, 1);
    turned->method = &UPSIDE_DOWN;
    return turned;
}
