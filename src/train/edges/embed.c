#include "train/edges/embed.h"

#include "base/random.h"
#include "train/edges/light/cascade.h"
#include "train/edges/threshold.h"
#include "train/neural/fit.h"

#include <string.h>

static bool read_detector(const char *path, Arena *arena, const EdgeDetector **detector,
                          Error *error) {
    Section section;
    if (!model_file_read(path, arena, &section, error))
        return false;
    if (section_has(section, "edges") && !section_find(section, "edges", &section, error))
        return fail_in(error, "%s", path);
    if (!json_object_get(section.json, "detector"))
        return fail(error, "%s: holds no boundary detector; make one with `strata-train edges`",
                    path);
    return edge_detector_load(section, arena, detector, error) || fail_in(error, "%s", path);
}

static bool train_detector(Job *job, const EdgeDetector **detector, Error *error) {
    EdgeDetector *trained = NEW(job->arena, EdgeDetector, 1);
    double covering;
    *detector = trained;
    return cascade_train(job, trained, error) && threshold_train(job, trained, &covering, error);
}

bool edges_embed(Job *job, const char *choice, Section model, EdgeTraining *training,
                 Error *error) {
    *training = (EdgeTraining){0};
    if (choice && !strcmp(choice, "none"))
        return true;
    const EdgeDetector *detector = NULL;
    if (choice ? !team_agree(job->team, read_detector(choice, job->arena, &detector, error), error)
               : !train_detector(job, &detector, error))
        return false;
    Section section = section_add(model, "edges");
    edge_detector_save(detector, section);
    bool lacks_network =
        !strcmp(json_string_value(json_object_get(section.json, "detector")), "neural") &&
        !section_has(section_root(model), "encoder");
    if (lacks_network &&
        !neural_fit(job, &(NeuralSettings){.init = choice, .frozen = true}, 0, model, error))
        return false;
    FoldSet seen = choice ? TRAINING_FOLDS : job->tuning.fit;
    training->fingerprint = hash_mix(section_hash(section), seen);
    const EdgeDetector *turned = cascade_upside_down(detector, job->arena);
    for (int fold = 0; fold <= FOLDS; fold++)
        training->by_fold[fold] = in_folds(seen, (Origin){.fold = fold}) ? turned : detector;
    return true;
}
