#include "tasks/scene/light/estimator.h"

#include "tasks/scene/light/machine.h"
#include "tasks/scene/light/readout.h"

struct SceneEstimator {
    ClassNames classes;
    const FisherCoder *coder;
    Outliner outliner;
    SceneMachine machine;
    Readout readout;
};

bool scene_estimator_load(Section section, Arena *arena, const SceneEstimator **estimator,
                          Error *error) {
    SceneEstimator *loaded = NEW(arena, SceneEstimator, 1);
    Vocabulary vocabulary;
    Section part;
    if (!classes_load(section, arena, &loaded->classes, error) ||
        !section_find(section, "vocabulary", &part, error) ||
        !vocabulary_load(part, &vocabulary, error) ||
        !section_find(section, "outline", &part, error) ||
        !outliner_load(part, &loaded->outliner, error) ||
        !section_find(section, "readout", &part, error) ||
        !readout_load(part, loaded->classes.count, &loaded->readout, error) ||
        !section_find(section, "machine", &part, error) ||
        !machine_load(part, readout_heads(&loaded->readout), arena, &loaded->machine, error))
        return false;
    loaded->coder = fisher_coder_new(&vocabulary, arena);
    *estimator = loaded;
    return true;
}

ClassNames scene_estimator_classes(const SceneEstimator *estimator) {
    return estimator->classes;
}

SceneEstimate scene_estimate(const SceneEstimator *estimator, Image photo, Arena *arena) {
    const SceneFeatures *features = scene_features(estimator->coder, photo, arena);
    Outline outline = scene_outline(&estimator->outliner, features);
    const double *scores = machine_scores(&estimator->machine, features->fisher, &outline, arena);
    return readout_estimate(&estimator->readout, scores, arena);
}
