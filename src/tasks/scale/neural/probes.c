#include "tasks/scale/neural/probes.h"

#include "model/linear.h"
#include "tasks/scene/neural/descriptor.h"

const char *const SCALE_PROBE_NAMES[] = {"correction", "spread", "kind"};

typedef struct {
    NeuralModel neural;
    Linear probes[SCALE_PROBES];
    double offset;       /* of every level */
    double least_spread; /* of sigma over the map's */
} ScaleProbes;

bool scale_neural_load(Section model, Arena *arena, const void **state, ClassNames *classes,
                       Error *error) {
    (void)classes;
    ScaleProbes *loaded = NEW_ZERO(arena, ScaleProbes, 1);
    *state = loaded;
    if (!neural_load(model, arena, &loaded->neural, error) ||
        !json_fields(model.json, error, "{s:F, s?F}", "offset", &loaded->offset, "least_spread",
                     &loaded->least_spread))
        return false;
    Section part;
    for (int i = 0; i < SCALE_PROBES; i++)
        if (!section_find(model, SCALE_PROBE_NAMES[i], &part, error) ||
            !linear_load(part, scene_descriptor_dims(&loaded->neural, false), 1, &loaded->probes[i],
                         error))
            return false;
    return true;
}

SceneEstimate scale_neural_estimate(const void *state, const Query *query, Arena *arena) {
    const ScaleProbes *model = state;
    NeuralPass *pass = neural_pass(&model->neural, query, arena);
    MapSummary map = map_summary(pass, query);
    const float *descriptor = scene_descriptor(pass, false, arena);
    float scores[SCALE_PROBES];
    for (int i = 0; i < SCALE_PROBES; i++)
        linear_predict(&model->probes[i], descriptor, 1, &scores[i]);
    return (SceneEstimate){
        .level = map.level + model->offset + map.sigma * scores[PROBE_CORRECTION],
        .sigma = map.sigma * fmax(exp((double)scores[PROBE_SPREAD]), model->least_spread),
        .natural = 1 / (1 + exp((double)-scores[PROBE_KIND])),
        .follows_lens = true,
        .focal = map.focal};
}
