#include "tasks/scene/light/estimator.h"

#include "tasks/scene/light/machine.h"
#include "tasks/scene/light/readout.h"

typedef struct {
    const FisherCoder *coder;
    Outliner outliner;
    SceneMachine machine;
    Readout readout;
} FisherEstimator;

bool fisher_load(Section model, Arena *arena, const void **state, ClassNames *classes,
                 Error *error) {
    FisherEstimator *loaded = NEW(arena, FisherEstimator, 1);
    Vocabulary vocabulary;
    Section section, part;
    if (!section_find(model, "scene", &section, error) ||
        !classes_load(section, arena, classes, error) ||
        !section_find(section, "vocabulary", &part, error) ||
        !vocabulary_load(part, &vocabulary, error) ||
        !section_find(section, "outline", &part, error) ||
        !outliner_load(part, &loaded->outliner, error) ||
        !section_find(section, "readout", &part, error) ||
        !readout_load(part, classes->count, &loaded->readout, error) ||
        !section_find(section, "machine", &part, error) ||
        !machine_load(part, readout_heads(&loaded->readout), arena, &loaded->machine, error))
        return false;
    loaded->coder = fisher_coder_new(&vocabulary, arena);
    *state = loaded;
    return true;
}

SceneEstimate fisher_estimate(const void *state, const Query *query, Arena *arena) {
    const FisherEstimator *estimator = state;
    const SceneFeatures *features = scene_features(estimator->coder, query->photo, arena);
    Outline outline = scene_outline(&estimator->outliner, features);
    const double *scores = machine_scores(&estimator->machine, features->fisher, &outline, arena);
    return readout_estimate(&estimator->readout, scores, arena);
}
