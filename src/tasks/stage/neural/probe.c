#include "tasks/stage/neural/probe.h"

#include "model/linear.h"
#include "model/softmax.h"
#include "tasks/scene/neural/descriptor.h"

typedef struct {
    NeuralModel neural;
    Linear probe;
    double sharpness;
    int reads_layout;
} StageProbe;

bool stage_neural_load(Section model, Arena *arena, const void **state, ClassNames *classes,
                       Error *error) {
    StageProbe *loaded = NEW_ZERO(arena, StageProbe, 1);
    *state = loaded;
    Section part;
    return neural_load(model, arena, &loaded->neural, error) &&
           classes_load(model, arena, classes, error) &&
           section_find(model, "probe", &part, error) &&
           json_fields(part.json, error, "{s:F, s?b}", "sharpness", &loaded->sharpness, "layout",
                       &loaded->reads_layout) &&
           linear_load(part, scene_descriptor_dims(&loaded->neural, loaded->reads_layout),
                       classes->count, &loaded->probe, error);
}

SceneEstimate stage_neural_estimate(const void *state, const Query *query, Arena *arena) {
    const StageProbe *model = state;
    int classes = model->probe.outputs;
    float scores[MOST_CLASSES];
    linear_predict(
        &model->probe,
        scene_descriptor(neural_pass(&model->neural, query, arena), model->reads_layout, arena), 1,
        scores);
    double *chances = NEW(arena, double, classes);
    for (int c = 0; c < classes; c++)
        chances[c] = model->sharpness * class_cue(scores[c]);
    softmax(chances, classes);
    return (SceneEstimate){.classes = chances};
}
