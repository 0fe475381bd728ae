#include "train/depth/light/targets.h"

#include "base/numeric.h"
#include "tasks/depth/light/columns.h"
#include "tasks/depth/light/fuse.h"

/* Rooms also teach the heads of open scenes a little, which is all that those learn from a set of
 * rooms alone. */
static float weight_of(Head head, const ViewTruth *truth) {
    bool room = truth->room == 1;
    switch (head) {
    case COARSE_BELOW_HORIZON:
        return !isnan(truth->horizon);
    case COARSE_ROOM:
    case HEAD_ROOM:
        return room && truth->measured;
    case COARSE_SHAPE:
    case HEAD_SHAPE:
    case COARSE_LEVEL:
        return room ? 0.3f : 1;
    case HEAD_LEVEL:
        return room ? 0.02f : 1;
    default:
        return 1;
    }
}

/* The truth less the fused answer. In an open scene the level has a sigma of its own. */
static const float *errors_of(const TrainingView *view, Arena *scratch) {
    Plane errors = fuse_answers(view->evidence, scratch).log_depth;
    const ViewTruth *truth = view->truth;
    float *known = NEW(scratch, float, PIXELS(errors));
    for (size_t i = 0; i < PIXELS(errors); i++)
        known[i] = !isnan(truth->log_depth[i]);
    float level = truth->room == 1 ? 0 : truth->mean_log_depth - grid_mean(errors, known);
    for (size_t i = 0; i < PIXELS(errors); i++)
        errors.values[i] = fabsf(truth->log_depth[i] - errors.values[i] - level);
    return errors.values;
}

/* A target is `constant` + plus[cell] - minus[cell], of which either array may be absent. */
typedef struct {
    float constant;
    const float *plus, *minus;
} Target;

static Target target_of(Head head, const TrainingView *view, Arena *scratch) {
    const ViewTruth *truth = view->truth;
    const Evidence *evidence = view->evidence;
    switch (head) {
    case COARSE_SKY:
    case HEAD_SKY:
        return (Target){.plus = truth->sky};
    case COARSE_GROUND:
        return (Target){.plus = truth->ground};
    case COARSE_BELOW_HORIZON:
        return (Target){.plus = truth->below_horizon};
    case COARSE_IS_ROOM:
    case HEAD_IS_ROOM:
        return (Target){.constant = truth->room};
    case COARSE_LEVEL:
        return (Target){.constant = truth->level};
    case HEAD_LEVEL:
        return (Target){.constant = truth->level - evidence->level};
    case COARSE_ROOM:
        return (Target){.plus = truth->log_depth};

    case COARSE_SHAPE:
        return (Target){.constant = -truth->mean_log_depth, .plus = truth->log_depth};
    case HEAD_ROOM:
    case HEAD_SHAPE: {
        Plane coarse = evidence_plane(evidence, head == HEAD_ROOM ? COARSE_ROOM : COARSE_SHAPE);
        float *known = NEW(scratch, float, MOST_CELLS);
        for (size_t i = 0; i < PIXELS(view->cues->grid); i++)
            known[i] = !isnan(truth->log_depth[i]);
        return (Target){grid_mean(coarse, known) - truth->mean_log_depth, truth->log_depth,
                        coarse.values};
    }
    default:
        return (Target){.plus = errors_of(view, scratch)};
    }
}

float head_targets(Head head, const TrainingView *view, const uint16_t *cells, size_t count,
                   float *targets, Arena *scratch) {
    float weight = weight_of(head, view->truth);
    if (weight == 0)
        return 0;
    Target target = target_of(head, view, scratch);
    if (isnan(target.constant))
        return 0;
    for (size_t i = 0; i < count; i++)
        targets[i] = target.constant + (target.plus ? target.plus[cells[i]] : 0) -
                     (target.minus ? target.minus[cells[i]] : 0);
    return weight;
}
